"""Mail, with all that came with it."""

import struct
from email.message import EmailMessage

from breezed.documents.writing import as_markdown
from tests.documents.pdfs import pdf
from tests.documents.test_formats import read, text_of

SECTOR, END, NONE = 512, 0xFFFFFFFE, 0xFFFFFFFF


def mail(subject, text):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(text)
    return message


def compound_file(tree):
    """The container of a `.msg`. Its streams are padded, so that none needs the small sectors."""
    entries, data, chain = [], b"", []

    def add(name, content):
        nonlocal data
        entries.append(
            entry := {"name": name, "right": NONE, "child": NONE, "start": END, "size": 0}
        )
        number, entry["kind"] = len(entries) - 1, 2 if isinstance(content, bytes) else 1
        if isinstance(content, bytes):
            entry |= {"start": len(chain), "size": 8 * SECTOR}
            data += content.ljust(8 * SECTOR, b"\0")
            chain.extend([*range(len(chain) + 1, len(chain) + 8), END])
        for child in [add(*item) for item in content.items()] if entry["kind"] == 1 else ():
            entries[child]["right"], entry["child"] = entry["child"], child
        return number

    add("Root Entry", tree)
    entries[0]["kind"] = 5
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            e["name"].encode("utf-16-le"),
            *(
                2 * len(e["name"]) + 2,
                e["kind"],
                1,
                NONE,
                e["right"],
                e["child"],
                e["start"],
                e["size"],
            ),
        )
        for e in entries
    )
    first, size = len(chain), -(-len(directory) // SECTOR)
    chain += [*range(first + 1, first + size), END, 0xFFFFFFFD]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, first, 0, 4096, END, 0, END, 0, len(chain) - 1
    )
    table = struct.pack(f"<{len(chain)}I", *chain).ljust(SECTOR, b"\xff")
    return header.ljust(SECTOR, b"\xff") + data + directory.ljust(size * SECTOR, b"\0") + table


def properties(**texts):
    return {f"__substg1.0_{key[1:]}001F": text.encode("utf-16-le") for key, text in texts.items()}


def test_a_forwarded_mail_and_its_pdf_are_read_and_a_broken_file_costs_only_itself():
    inner = mail("Bill", "See the bill.")
    inner.add_attachment(pdf("You owe 412 euros."), "application", "pdf", filename="bill.pdf")
    outer = mail("Fwd: Bill", "Can you pay this?")
    outer.add_attachment(inner)
    outer.add_attachment(b"PK\x03\x04", "application", "zip", filename="terms.docx")

    document = read(outer.as_bytes(), "a.eml")

    assert as_markdown(document.blocks).endswith(
        "See the bill.\n# Attached: bill.pdf\nYou owe 412 euros."
    )
    (note,) = document.notes
    assert "terms.docx" in note and "damaged" in note


def test_a_digest_gives_each_of_its_mails():
    parts = "".join(f"--x\n\nSubject: {n}\n\nTide {n}.\n" for n in (1, 2))
    text = text_of(f'Content-Type: multipart/digest; boundary="x"\n\n{parts}--x--\n', "a.eml")
    assert "Tide 1." in text and "Tide 2." in text


def test_a_header_in_a_rare_charset_is_read():
    head = "Subject: Re: =?ks_c_5601-1987?b?te606w==?= and =?iso-8859-8-i?q?=E9=ED?="
    head += "\nFrom: Søren <a@example.org>"
    assert text_of(f"{head}\n\nHi.", "a.eml").startswith("Subject: Re: 등대 and ים\nFrom: Søren <")


def test_mails_within_mails_end_at_a_depth_that_is_told():
    message = mail("0", "The core.")
    for n in range(1, 9):
        message, inner = mail(str(n), "See within."), message
        message.add_attachment(inner)
    document = read(message.as_bytes(), "a.eml")
    assert (
        "The core." not in as_markdown(document.blocks) and "within more than" in document.notes[0]
    )


def test_outlooks_mail_is_read_with_its_attachments():
    bill = properties(p3707="bill.pdf") | {"__substg1.0_37010102": pdf("You owe 412 euros.")}
    earlier = {"__substg1.0_3701000D": properties(p0037="Offer", p1000="It was 400.")}
    tree = properties(p0037="Café", p0C1A="Ann", p5D01="ann@example.org", p1000="Please pay.")
    tree |= {"__attach_version1.0_#00000000": bill, "__attach_version1.0_#00000001": earlier}

    assert text_of(compound_file(tree), "a.msg").split("\n") == [
        *("Subject: Café", "From: Ann <ann@example.org>", "Please pay."),
        *("# Attached: bill.pdf", "You owe 412 euros."),
        *("# Attached: Offer", "Subject: Offer", "It was 400."),
    ]
