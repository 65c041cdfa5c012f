"""Small PDFs, with compressed pages."""

import zlib

FONTS = b"/Resources << /Font << /F1 3 0 R >> >>"
SCAN = b"q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q "  # A page of one picture.


def at(x, y, text):
    """What draws this text at this place."""
    return b"BT /F1 10 Tf %d %d Td (%s) Tj ET " % (x, y, text.encode())


def _stream(content, about=b""):
    packed = zlib.compress(content)
    head = b"<< %s /Length %d /Filter /FlateDecode >>" % (about, len(packed))
    return b"%s\nstream\n%s\nendstream" % (head, packed)


def pdf(*pages, first_page=b"", size=b"612 792"):
    """A page is its lines of text, or the bytes that draw it.

    Object 4 is an appearance that says "Filled in", for an annotation in `first_page`.
    """
    kids = b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 %s] >>" % (kids, len(pages), size),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        _stream(at(2, 5, "Filled in"), b"/Subtype /Form /BBox [0 0 200 20] " + FONTS),
    ]
    for n, content in enumerate(pages):
        if isinstance(content, str):
            lines = b" ".join(b"(%s) Tj T*" % line.encode() for line in content.splitlines())
            content = b"BT /F1 10 Tf 12 TL 40 700 Td %s ET" % lines
        page = b"<< /Type /Page /Parent 2 0 R %s %s /Contents %d 0 R >>"
        objects += [page % (FONTS, b"" if n else first_page, 6 + 2 * n), _stream(content)]
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF" % (size, len(body))
    return body + b"xref\n0 %d\n" % size + table + trailer
