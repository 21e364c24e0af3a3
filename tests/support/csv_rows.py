"""csv_rows.py FILE COLUMN,... [COLUMN=VALUE...]: those cells of those rows."""

import csv
import sys

path, columns, *conditions = sys.argv[1:]
with open(path, newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        if all(row[key] == value for key, value in
               (condition.split("=", 1) for condition in conditions)):
            print(*(row[column] for column in columns.split(",")))
