"""Decides which reports a dispute gets: those of each rival story, and the background around them."""

from dataclasses import dataclass
from math import ceil
from random import Random

from rashomon.evaluate.reports import Report, Reporter
from rashomon.evaluate.settings import Settings
from rashomon.evaluate.stories import Author, Dispute, Fact, Facts, Thing, entities
from rashomon.evaluate.vocabulary import ATTACK


@dataclass(frozen=True)
class Coverage:
    """All reports, in no telling order."""

    reports: list[Report]
    theories: list[list[Fact]]  # of each story, the facts that its own reports got right
    place_cluster: str
    disputed_share: float  # of the attacks mentioned at the place


def cover(dispute: Dispute, settings: Settings, seed: int) -> Coverage:
    """Report a dispute. With a larger `crowd` the earlier reports stay as they are, and others are added."""
    reporter = Reporter(Random(f"reports {seed}"), settings)
    # The stories of the day, which the background tells first and into which reports on the topic wander.
    news = [_other_story(reporter, dispute, 0.5) for _ in range(min(ceil(settings.background / 8), 20))]
    if settings.merged:
        strays = [stray_story(reporter.rng, dispute) for _ in range(settings.strays)]
        facts = [fact for story in (*dispute.stories, *strays) for fact in story]
        merged = reporter.report(tuple(facts), [facts])
        by_story, reports = [[merged]] * len(dispute.stories), [merged]
    else:
        by_story = [_tell(reporter, dispute, index, news) for index in range(len(dispute.stories))]
        reports = [report for told in by_story for report in told]
    topical, disputed = len(reports), _matches(reports, dispute).count(dispute.event)
    most = max(1, topical // 3)  # no other story gets near the disputed event
    for story in news:
        reports += retell(reporter, story, min(reporter.rng.randint(2, 6), most, settings.background // len(news)))
    for count, share in (
        (topical + settings.background - len(reports), settings.disputed_share),
        ((settings.crowd - 1) * (topical + settings.background), settings.crowded_share),
    ):
        wanted = disputed / max(share, 0.001) - len(_matches(reports, dispute))
        reports += _background(reporter, dispute, count, wanted, most)
        reporter.cluster([report for report in reports if not report.assertions[0].subject.clusters])
    reports += [reporter.copy(by_story[-1][0]) for _ in range(settings.copies)]
    stated = [{told.fact for report in own for told in report.assertions} for own in by_story]
    theories = [[fact for fact in story if fact in told] for story, told in zip(dispute.stories, stated, strict=True)]
    matches = _matches(reports, dispute)
    return Coverage(
        sorted(reports, key=lambda report: report.id),
        [theory for theory in theories if theory],
        reporter.cluster_of(dispute.place),
        matches.count(dispute.event) / max(len(matches), 1),
    )


def retell(reporter: Reporter, story: Facts, count: int) -> list[Report]:
    """Report a story that nobody disputes."""
    return [reporter.report(story, [reporter.excerpt(story, 0.7, central=True)]) for _ in range(count)]


def _tell(reporter: Reporter, dispute: Dispute, index: int, news: list[Facts]) -> list[Report]:
    rng, settings = reporter.rng, reporter.settings
    story, rivals = dispute.stories[index], dispute.stories[:index] + dispute.stories[index + 1 :]
    count = max(1, round(settings.reports * rng.uniform(0.5, 1.5)))
    if settings.minority and index == len(rivals):
        count = settings.minority
    reports = []
    for number in range(count):
        passages = [reporter.excerpt(story, settings.told, central=number == 0 or rng.random() < settings.on_event)]
        if rivals and rng.random() < settings.relays:
            relayed = reporter.excerpt(rng.choice(rivals), settings.told / 2.5, central=True)
            passages = [passages[0] + relayed] if rng.random() < settings.blended else [*passages, relayed]
        if rng.random() < settings.wanders:
            if news and rng.random() < settings.familiar:
                aside = rng.choice(news)
            else:
                aside = Author(rng).other_story(None, attack=rng.random() < 0.2, cast=entities(passages[0]))
            passages[0] += reporter.excerpt(aside, rng.uniform(0.2, 0.9), central=True)
        reports.append(reporter.report(story, passages))
    return reports


def _background(reporter: Reporter, dispute: Dispute, count: int, matches: float, most: int) -> list[Report]:
    """Return `count` reports of other stories, about `matches` of which tell of another attack at the place."""
    reports: list[Report] = []
    while len(reports) < count:
        story = _other_story(reporter, dispute, min(0.8, matches / (count - len(reports))))
        attention = int(reporter.rng.paretovariate(0.9))  # it has a long tail
        told = retell(reporter, story, min(attention, most, count - len(reports)))
        matches -= len(_matches(told, dispute))
        reports += told
    return reports


def _other_story(reporter: Reporter, dispute: Dispute, attack: float) -> Facts:
    """Invent a story at the same place, with some of the same people. `attack` is the chance that it is of one."""
    cast = entities(fact for story in dispute.stories for fact in story) + [dispute.place, dispute.target] * 3
    return Author(reporter.rng).other_story(dispute.place, reporter.rng.random() < attack, cast)


def stray_story(rng: Random, dispute: Dispute) -> Facts:
    """Invent a story off the topic, and mistake up to three of its entities for those of the dispute."""
    story = Author(rng).other_story(None, attack=rng.random() < 0.3, cast=[])
    # Both are drawn with repeats: the more often a thing is mentioned, the likelier it is to be mistaken.
    own = [fact.filler for fact in story if fact.filler.kind == "entity"]
    cast = [fact.filler for rival in dispute.stories for fact in rival]
    mistaken: dict[Thing, Thing] = {}
    for thing in rng.sample(own, min(3, len(own))):
        if alike := [other for other in cast if other.sort == thing.sort and other not in mistaken.values()]:
            mistaken[thing] = rng.choice(alike)
    return tuple(fact._replace(filler=mistaken.get(fact.filler, fact.filler)) for fact in story)


def _matches(reports: list[Report], dispute: Dispute) -> list[Thing]:
    """Return what each mention of an attack at the place really is."""
    return [
        told.subject.thing
        for report in reports
        for told in report.assertions
        if told.role == "Place" and told.filler.thing is dispute.place and told.subject.type.startswith(ATTACK.type)
    ]
