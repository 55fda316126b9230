"""Other programs' formats: chat importers, exporters and document readers."""
