"""Read tables of two languages as editors and spreadsheets save them: corpora and glossaries.

`delimited` splits CSV and TSV into rows, and `workbook` a spreadsheet. `header` finds the row that
names the languages, and `rows` takes a pair of texts from each of the other rows.
"""

WORKBOOK_SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"
