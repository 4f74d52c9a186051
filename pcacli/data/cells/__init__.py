"""Text to numbers. A cell means the same in a CSV file, a workbook, Parquet and a DataFrame."""
