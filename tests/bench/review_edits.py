"""The refactorings and regressions that review_accuracy.py makes in profkit's own source."""

import re
from dataclasses import dataclass, field

READER = "formats/callgrind/reader.cpp"
WRITER = "formats/callgrind/writer.cpp"
NAMES = "formats/callgrind/name_tables.cpp"
NODES = "formats/callgrind/node_names.cpp"
SYNTAX = "formats/perf_script/syntax.cpp"
CHUNKS = "formats/perf_script/chunk_parser.cpp"
FOLDED = "formats/folded/writer.cpp"
MARK = "// planted"


@dataclass
class Edit:
    file: str
    changes: list = field(default_factory=list)  # each a text that occurs once, and what takes its place
    renames: dict = field(default_factory=dict)

    def apply(self, text):
        for old, new in self.changes:
            assert text.count(old) == 1, f"{self.file} has {old!r} {text.count(old)} times"
            text = text.replace(old, new)
        for old, new in self.renames.items():
            text = re.sub(rf"\b{old}\b", new, text)
        return text

    def __add__(self, other):
        assert self.file == other.file
        return Edit(self.file, self.changes + other.changes, self.renames | other.renames)


def rename(file, **names):
    return Edit(file, renames=names)


def replace(file, *texts):
    return Edit(file, list(zip(texts[::2], texts[1::2], strict=True)))


def outline(file, *starts):
    return Edit(file, [(start, "[[gnu::noinline]] " + start) for start in starts])


def inline(file, *starts):
    return Edit(file, [(start, "[[gnu::always_inline]] inline " + start) for start in starts])


def push_down(file, start, lines):
    return replace(file, start, "// A comment.\n" * lines + start)


def plant(file, before, code, helper=""):
    edit = replace(file, before, f"{code} {MARK}\n{before}")
    return edit + replace(file, "\nnamespace {\n", f"\nnamespace {{\n{helper}\n") if helper else edit


def spin(count):
    return f'for (int turn = 0; turn < {count}; ++turn) asm volatile("");'


def copy(text):
    return (
        f'{{ std::string copy({text}); copy += "a suffix that needs the heap"; asm volatile("" :: "r"(copy.data())); }}'
    )


def call(name, text):
    return f'asm volatile("" :: "r"({name}({text})));'


CHECKSUM = """[[gnu::noinline]] unsigned checksum(std::string_view text) {
  unsigned sum = 0;
  for (const char c : text) sum = sum * 31 + static_cast<unsigned char>(c);
  return sum;
}"""
VALIDATE = """[[gnu::noinline]] unsigned validate(std::string_view text) {
  int depth = 0;
  unsigned faults = 0;

  for (const char c : text) {
    if (c == '(') ++depth;
    if (c == ')' && --depth < 0) ++faults;
  }
  return faults + static_cast<unsigned>(depth);
}"""
OTHER_LINE = "void read_other_line(std::string_view line) {"
SPECIFICATION = "bool read_specification(std::string_view key, std::string_view value) {"
IDENTITY = "void read_identity(std::string_view text, HeaderLine& header) {"
START_CALL = "void start_call(Cursor cursor) {"

SPLIT_IDENTITY = replace(
    SYNTAX,
    IDENTITY,
    "[[gnu::noinline]] Tail skip_extras(std::string_view text) {",
    "  const auto follows_short_command",
    f"  return tail;\n}}\n{IDENTITY}\n  Tail tail = skip_extras(text);\n  const auto follows_short_command",
)
EXTRACT_ENTRY = replace(
    READER,
    "    Subpositions entry = position_;\n",
    "    read_entry(cursor);\n  }\n"
    "  [[gnu::noinline]] void read_entry(Cursor cursor) {\n    Subpositions entry = position_;\n",
)
NEW_SIGNATURE = replace(
    READER,
    OTHER_LINE,
    "[[gnu::noipa]] void read_other_line(std::string_view line, bool = true) {",
)

REFACTORINGS = [
    rename(READER, read_chunk="parse_block"),
    rename(READER, read_other_line="dispatch", start_call="begin_arc", read_specification="keyed"),
    rename(READER, Reader="Importer"),
    rename(WRITER, Writer="Exporter"),
    rename(WRITER, write_function="emit_symbol", write_cost_line="emit_row", write_text="emit_clean"),
    rename(SYNTAX, read_identity="scan_who", parse_time="clock_of", find_opening="match_bracket"),
    rename(SYNTAX, Tail="LastWord"),
    rename(CHUNKS, as_header="try_heading", without_line_end="chomp"),
    rename(FOLDED, Names="Spellings", build_tree="gather"),
    rename(NODES, rejoin_false_contexts="mend_primes"),
    outline(READER, "void read_cost_line(Cursor& shared) {"),
    outline(READER, START_CALL, "void start_block(std::string_view name) {"),
    outline(WRITER, "void write_arc(std::size_t row) {", "void write_self(std::size_t row) {"),
    outline(SYNTAX, "std::size_t find_opening(", "std::optional<std::int64_t> parse_time("),
    outline(FOLDED, "NameTree build_tree(", "StringId add_frame("),
    inline(READER, OTHER_LINE, SPECIFICATION),
    inline(WRITER, "void write_function(", "void write_cost_line(", "void write_text("),
    inline(SYNTAX, IDENTITY, "bool is_ids("),
    inline(CHUNKS, "std::optional<HeaderLine> as_header("),
    inline(NAMES, "std::optional<std::uint64_t> take_id("),
    SPLIT_IDENTITY,
    EXTRACT_ENTRY,
    NEW_SIGNATURE,
    push_down(READER, "class Reader {", 40) + push_down(READER, "  NodeId current_node() {", 7),
]

IN_CHUNK = "      cursor.skip_blanks();\n      start ="
IN_OTHER_LINE = "    const std::string_view key = line.substr(0, length);"
IN_HEADER = "  std::string_view previous;\n"
IN_FUNCTION = "  const NodeName parts = split_node_name("
IN_COST_LINE = "    address_ = position.address;"
IN_IDENTITY = "  header.command = trim(text.substr(0, tail.end));"
IN_PARSE_LINE = "  if (text.empty() || has_only_last_fields(text)) {"

REGRESSIONS = [
    plant(READER, IN_CHUNK, spin(30)),
    plant(READER, IN_OTHER_LINE, copy("line")),
    plant(READER, IN_OTHER_LINE, call("checksum", "line"), CHECKSUM),
    plant(READER, IN_OTHER_LINE, call("validate", "line"), VALIDATE),
    plant(WRITER, IN_COST_LINE, spin(100)),
    plant(WRITER, "    if (arc.may_be_more)", copy("symbols_.strings[callee.name]")),
    plant(NAMES, IN_FUNCTION, spin(400)),
    plant(SYNTAX, IN_HEADER, spin(300)),
    plant(SYNTAX, "  line = trim_back(line);\n  frame.inlined", copy("line")),
    plant(CHUNKS, IN_PARSE_LINE, call("checksum", "line"), CHECKSUM),
    plant(CHUNKS, IN_PARSE_LINE, call("validate", "line"), VALIDATE),
    plant(FOLDED, "    line += ';';", spin(200)),
    # These come with a refactoring of the same code.
    plant(READER, IN_CHUNK, spin(30)) + rename(READER, read_chunk="parse_block"),
    plant(READER, IN_OTHER_LINE, spin(50)) + rename(READER, read_other_line="dispatch"),
    plant(READER, IN_OTHER_LINE, copy("line")) + inline(READER, OTHER_LINE),
    plant(READER, IN_OTHER_LINE, spin(60)) + NEW_SIGNATURE,
    plant(READER, "    call_.entry_line =", spin(150)) + EXTRACT_ENTRY,
    plant(READER, "    if (call_.calls < 0)", spin(150)) + rename(READER, Reader="Importer"),
    plant(WRITER, IN_COST_LINE, spin(100)) + inline(WRITER, "void write_cost_line("),
    plant(WRITER, IN_COST_LINE, spin(100)) + rename(WRITER, Writer="Exporter", write_cost_line="emit_row"),
    plant(SYNTAX, IN_IDENTITY, spin(400)) + rename(SYNTAX, read_identity="scan_who"),
    plant(SYNTAX, IN_IDENTITY, spin(400)) + SPLIT_IDENTITY,
    plant(NAMES, IN_FUNCTION, copy("text")) + push_down(NAMES, "std::size_t NameTables::function(", 25),
    plant(FOLDED, "    line += ';';", spin(200))
    + outline(FOLDED, "NameTree build_tree(")
    + rename(FOLDED, Names="Words"),
]
