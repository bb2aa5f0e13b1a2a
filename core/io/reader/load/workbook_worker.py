"""A script that parses a workbook with calamine, which aborts its process when an allocation fails.

It exchanges marshal data over its standard streams, and imports little so that it starts quickly.
"""

import io
import marshal
import struct
import sys
from itertools import batched, chain

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


class _TextCodes(dict[object, float]):
    """Maps each distinct text or date to a NaN whose payload is its index, so all cells fit one array."""

    def __missing__(self, cell: object) -> float:
        if isinstance(cell, int):  # never a key, since True equals 1
            return self[str(cell)] if isinstance(cell, bool) else cell
        return self.setdefault(cell, struct.unpack("d", struct.pack("Q", 0x7FF8 << 48 | len(self)))[0])


def _encode_cells(sheet: CalamineSheet) -> tuple[bytearray, list[str]]:
    """Return the cells as float64 bytes, row by row, and the distinct texts."""
    data, texts = bytearray(), _TextCodes({"": float("nan")})
    for cells in batched(chain.from_iterable(sheet.iter_rows()), 4096, strict=False):
        numbers = [cell if type(cell) is float else texts[cell] for cell in cells]
        data += struct.pack(f"{len(numbers)}d", *numbers)
    return data, list(map(str, texts))


def main() -> None:
    content, requested, max_sheet_cells, remaining_cells = marshal.loads(sys.stdin.buffer.read())
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    if requested is not None:
        names = [sheet.name for sheet in worksheets if sheet.name.strip().casefold() == requested][:1]
    results = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        height, width = (index + 1 for index in sheet.end or (0, 0))
        remaining_cells -= height * width
        is_within_limits = height * width <= max_sheet_cells and remaining_cells >= 0
        cells = _encode_cells(sheet) if is_within_limits and sheet.end else (b"", [""])
        results.append((name, height, width, sheet.width or 1, *cells))
        del sheet
        if not is_within_limits:
            break
    marshal.dump(([sheet.name for sheet in worksheets], results), sys.stdout.buffer)


if __name__ == "__main__":
    main()
