"""One small table in many formats, and ways to make workbooks and archives."""

import io
import zipfile

import openpyxl

CSV = "w,h,kind\n1.5,2,red\n-3,4.25,blue\n5,6,red\n"
BODY = CSV.partition("\n")[2]

NAMED = {
    "commas": CSV,
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", " | "),
    "spaces": CSV.replace(",", "   "),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CSV.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'w,h,kind\n"1,5",2,red\n-3,"4,25",blue\n5,6,red',
    "all quoted": '"w","h","kind"\n"1.5","2","red"\n"-3","4.25", "blue"\n"5","6","red"\n',
    "single quotes": CSV.replace("red", "'red'"),
    "windows": CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "doubled line ends": CSV.replace("\n", "\r\r\n"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 without a mark": CSV.encode("utf-16-le"),
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "title": "Shapes measured in 2024\n\n" + CSV,
    "title in a cell": "Shapes,,\n,,\n" + CSV,
    "title as wide as the table": "Shapes we measured\n" + CSV.replace(",", " "),
    "facts above": "Year,2024\nRoom,7\n" + CSV,
    "comments": "# one, two, three\n% 4\n" + CSV + "// the end\n",
    "many comments": "# note\n" * 500 + CSV,
    "a title and many comments": "Shapes\n" + "# note\n" * 500 + CSV,
    "header in a comment": "# " + CSV,
    "empty rows and columns": "".join(f",{line},,\n,,,,,\n" for line in CSV.split()),
    "some trailing delimiters": CSV.replace("blue", "blue,"),
    "remarks after rows": CSV.replace(",", " ").replace("red", "red # checked"),
    "markdown": "".join(
        f"|{line}|\n" for line in CSV.replace("d\n", "d\n-,-,-\n", 1).split()
    ).replace(",", "|"),
    "in a code fence": f"```csv\n{CSV}```\n",
    "typeset minus": CSV.replace("-", "−"),
}


ARFF = """% shapes
@RELATION shapes
@ATTRIBUTE 'top width' REAL
@attribute grade{1, 2}
@attribute seen date "yyyy-MM-dd"
@attribute kind { 'dark, red', "it's" }
@DATA
"""
RSES = """TABLE "my shapes"
ATTRIBUTES 3
 "top width" numeric 1
 grade symbolic
 kind symbolic
OBJECTS 2
"""
FILES = {
    "ARFF": ARFF + "0, 2, 2024-01-01, 'dark, red'\n% note\n?,1,2024-01-02,'it\\'s'\n",
    "sparse ARFF": ARFF + '{1 2}\n{0 ?, 3 "it\'s"}\n',
    "KEEL": """@relation shapes
@attribute kind {'dark, red', "it's"}
@attribute "top width" real[0.0, 1.5]
@attribute unused integer [0, 9]
@attribute grade {1, 2}
@inputs 'top width', grade
@outputs kind
@data
'dark, red', 0, 5, 2
"it's", <null>, 6, 1
""",
    "RSES": RSES + '0 2 "dark, red"\nMISSING 1 "it\'s"\n',
    "Rseslib": """# shapes
\\beginheader
missing_value -
kind decision, nominal { "dark, red", "it's" }
"top width" c, num
remark skip
grade nominal
\\endheader
"dark, red",0,x,2
"it's",-,x,1
""",
    "Orange": "kind\ttop width\tgrade\tweight\nd\tc\t1 2\tc\nclass\t\t\tmeta\n"
    "dark, red\t0\t2\t5\nit's\t\t1\t6\n",
    "Orange, UTF-8, commas, header": 'cD#kind,C#top width,D#grade,mC#more\n"dark, red",0,2,5\n'
    "it's,?,1,6\n",
}


SHEET = [["w", "ok", "kind"], [1.234, True, 1], [3, False, 2]]


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        if isinstance(table, dict):
            for place, value in table.items():
                sheet[place] = value
        else:
            for row in table:
                sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()
