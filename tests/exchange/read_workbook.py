"""Prints a workbook as JSON: each sheet's name, and its rows. A formula is null."""

import importlib
import json
import sys

# Imported by name, as Debian's package has no type stubs.
book = importlib.import_module("openpyxl").load_workbook(sys.argv[1])
sheets = {
    sheet.title: [[None if cell.data_type == "f" else cell.value for cell in row] for row in sheet.iter_rows()]
    for sheet in book
}
json.dump(sheets, sys.stdout)
