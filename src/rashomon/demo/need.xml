<?xml version="1.0" encoding="UTF-8"?>
<!-- Who attacked Lantern Bridge in March 2031, with what, and who paid them? The incident is invented. -->
<information_need id="LANTERN">
  <frames>
    <frame id="LANTERN_F1">
      <edges>
        <edge id="target"><subject>?attack</subject><predicate>Conflict.Attack_Target</predicate><object>?bridge</object></edge>
        <edge id="attacker"><subject>?attack</subject><predicate>Conflict.Attack_Attacker</predicate><object>?attacker</object></edge>
        <edge id="weapon"><subject>?attack</subject><predicate>Conflict.Attack_Instrument</predicate><object>?weapon</object></edge>
        <edge id="paid"><subject>?payment</subject><predicate>Transaction.TransferMoney_Recipient</predicate><object>?attacker</object></edge>
        <edge id="paymaster"><subject>?payment</subject><predicate>Transaction.TransferMoney_Giver</predicate><object>?paymaster</object></edge>
      </edges>
    </frame>
  </frames>
  <temporal_info_list>
    <temporal_info>
      <subject>?attack</subject>
      <start_time><year>2031</year><month>03</month></start_time>
      <end_time><year>2031</year><month>03</month></end_time>
    </temporal_info>
  </temporal_info_list>
  <entrypoints>
    <entrypoint>
      <node>?bridge</node>
      <typed_descriptors>
        <typed_descriptor>
          <enttype>FAC</enttype>
          <string_descriptor><name_string>Lantern Bridge</name_string></string_descriptor>
        </typed_descriptor>
      </typed_descriptors>
    </entrypoint>
  </entrypoints>
</information_need>
