"""Writers: AIF, JSON, tables and the report."""
