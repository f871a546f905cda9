"""Writes a made-up profile of about the given size, with ever new stacks.

usage: make_large.py FORMAT MEGABYTES > FILE
"""

import json
import random
import sys

FUNCTIONS = 20_000
rng = random.Random(1)
write = sys.stdout.write


def name(number):
    return f"module{number % 97}-function-{number}"


def tree(count):
    """Each node's depth and function, in depth-first order."""
    depth = 0
    for _ in range(count):
        yield depth, rng.randrange(FUNCTIONS)
        depth = depth + 1 if rng.random() < 0.8 - depth / 100 else max(depth - rng.randrange(3), 1)


def paths(count):
    path = []
    for depth, function in tree(count):
        path[depth:] = [function]
        yield path


def parents(count):
    path = []
    for row, (depth, function) in enumerate(tree(count)):
        path[depth:] = [row]
        yield (path[-2] if depth else None), function


def emacs(size):
    write('\n[profiler-profile "28.1" cpu #s(hash-table test equal data (')
    for path in paths(size // 370):
        frames = [name(function) for function in path[:-17:-1]]
        write(f"[{' '.join(frames + ['nil'] * (16 - len(frames)))}] {rng.randrange(1, 50)} ")
    write(")) (0 0 0 0) nil]\n")


def guile_nodes(count):
    nodes = list(parents(count))
    counts = [1] * count
    for row in range(count - 1, 0, -1):
        counts[nodes[row][0]] += counts[row]
    depths = []
    for row, (parent, function) in enumerate(nodes):
        depths.append(0 if parent is None else depths[parent] + 1)
        yield depths[row], f"{name(function)} at module{function % 97}.scm:{function}:0", counts[row]


def guile(size):
    write(f"(#t {size // 55}")
    previous = -1
    for depth, label, count in guile_nodes(size // 55):
        write(f'{")" * (previous - depth + 1)} ("{label}" {count}')
        previous = depth
    write(")" * (previous + 2) + "\n")


def guile_text(size):
    total = size // 115
    for depth, label, count in guile_nodes(total):
        write(f"{'  ' * depth}{100 * count / total:.1f}% {label}\n")
    write(f"---\nSample count: {total}\n")


def gprof(size):
    count = size // 680
    callees = [[(rng.randrange(row, count), rng.randrange(1, 99)) for _ in range(4)] for row in range(count)]
    callers = [[] for _ in range(count)]
    for row, arcs in enumerate(callees):
        for callee, calls in arcs:
            callers[callee].append((row, calls))
    write("index % time    self  children    called     name\n")
    for row in range(count):
        lines = [f"{0:20.2f}{0:8.2f}{n:8}/{n:<8}    {name(f)} [{f + 1}]\n" for f, n in callers[row] + callees[row]]
        called = sum(calls for _, calls in callers[row])
        lines.insert(len(callers[row]), f"[{row + 1}]  0.0  0.01  0.00  {called}  {name(row)} [{row + 1}]\n")
        write("".join(lines) + "-" * 47 + "\n")


def cpuprofile(size):
    count = size // 270
    nodes = []
    for row, (parent, function) in enumerate(parents(count)):
        frame = {"functionName": name(function), "scriptId": "7", "url": f"file:///srv/module{function % 97}.js"}
        nodes.append({"id": row, "callFrame": frame | {"lineNumber": function, "columnNumber": 4}, "hitCount": 1})
        if parent is not None:
            nodes[parent].setdefault("children", []).append(row)
    samples = [rng.randrange(count) for _ in range(8 * count)]
    deltas = [rng.randrange(900, 1100) for _ in samples]
    write(json.dumps({"nodes": nodes, "startTime": 0, "samples": samples, "timeDeltas": deltas}, separators=",:"))


def firefox_raw(size):
    count = size // 43
    samples = [[rng.randrange(count), round(row * 1.0001, 6), 0] for row in range(count)]
    thread = {
        "name": "GeckoMain",
        "samples": {"schema": {"stack": 0, "time": 1, "eventDelay": 2}, "data": samples},
        "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": list(parents(count))},
        "frameTable": {"schema": {"location": 0}, "data": [[function] for function in range(FUNCTIONS)]},
        "stringTable": [f"{name(function)} (https://example.org/a.js:{function}:1)" for function in range(FUNCTIONS)],
    }
    write(json.dumps({"meta": {"version": 36, "stackwalk": 1}, "threads": [thread]}, separators=",:"))


def firefox(size):
    count = size // 39
    prefixes, frames = zip(*parents(count), strict=True)
    samples = {"stack": [rng.randrange(count) for _ in range(count)], "weight": [1] * count}
    thread = {
        "name": "main",
        "samples": samples | {"time": [round(row * 1.0001, 6) for row in range(count)]},
        "stackTable": {"prefix": prefixes, "frame": frames, "category": [0] * count, "subcategory": [0] * count},
        "frameTable": {"func": list(range(FUNCTIONS))},
        "funcTable": {"name": list(range(FUNCTIONS))},
        "stringArray": [name(function) for function in range(FUNCTIONS)],
    }
    write(json.dumps({"meta": {"preprocessedProfileVersion": 49}, "threads": [thread]}, separators=",:"))


def xctrace(size):
    write('<?xml version="1.0"?>\n<trace-query-result>\n<node><schema name="time-profile"></schema>')
    seen = set()

    def once(tag, number, attributes, content=""):
        if number in seen:
            return f'<{tag} ref="{number}"/>'
        seen.add(number)
        return f'<{tag} id="{number}" {attributes}>{content}</{tag}>'

    for row, path in enumerate(paths(size // 800)):
        frames = "".join(once("frame", f + 9, f'name="{name(f)}" addr="{f:#x}"') for f in reversed(path))
        write(
            f'<row><sample-time id="{2 * row + 10**5}" fmt="00:00.057.246">{row * 10**6}</sample-time>'
            + once("thread", 1, 'fmt="main 0x1 (app, pid: 1)"', '<tid id="2">1</tid>')
            + once("weight", 3, 'fmt="1.00 ms"', "1000000")
            + f'<backtrace id="{2 * row + 10**5 + 1}">{frames}</backtrace></row>\n'
        )
    write("</node></trace-query-result>\n")


def heaptrack(size):
    write("v 10400 3\nX app\ns 3 app\n")
    for function in range(FUNCTIONS):
        write(f"s {len(name(function)):x} {name(function)}\ni {function + 4096:x} 1 {function + 2:x}\n")
    for row, (parent, function) in enumerate(parents(size // 110)):
        write(f"t {function + 1:x} {0 if parent is None else parent + 1:x}\na {rng.randrange(999):x} {row + 1:x}\n")
        for earlier in [rng.randrange(row + 1) for _ in range(5)]:
            write(f"+ {earlier:x}\n- {earlier:x}\n")
    write("# strings: 1\n")


def valgrind_frame(function):
    return f"0x{function * 16 + 4096:X}: {name(function)} (module{function % 97}.c:{function})"


def dhat(size):
    write('{"dhatFileVersion":2,"mode":"heap","bklt":true,"bkacc":true,"pps":\n[{"fs":[]}')
    for path in paths(size // 185):
        figures = ",".join(f'"{key}":{rng.randrange(9999)}' for key in "tb tbk tl mb mbk gb gbk eb ebk rb wb".split())
        write(f'\n,{{{figures},"fs":{json.dumps(path[:-13:-1], separators=(",", ":"))}}}')
    write(f'],"ftbl":{json.dumps([valgrind_frame(function) for function in range(FUNCTIONS)])}}}\n')


def massif(size):
    write("desc: (none)\ncmd: app\ntime_unit: i\n")
    branches = list(paths_copied(size // 100 // 900))
    for snapshot in range(100):
        write(f"snapshot={snapshot}\ntime={snapshot}\nmem_heap_B={8 * len(branches)}\nheap_tree=detailed\n")
        write(f"n{len(branches)}: {8 * len(branches)} (heap allocation functions)\n")
        for path in branches:
            for depth, function in enumerate(path, 1):
                write(f"{' ' * depth}n{int(depth < len(path))}: 8 {valgrind_frame(function)}\n")


def paths_copied(count):
    return (path[:-13:-1] for path in paths(count))


def pprof_text(size):
    write("heap profile: 1: 8 [2: 16] @ heapprofile\n")
    for path in paths(size // 640):
        write(f"1: 8 [2: 16] @ {' '.join(f'0x{0x55D0A4A01000 + 16 * function:x}' for function in path[::-1])}\n")
    write("MAPPED_LIBRARIES:\n55d0a4a00000-55d0a5a00000 r-xp 00000000 00:00 0 /no/such/app\n")


def heapprofile(size):
    write('{"head":')
    previous = -1
    for depth, function in tree(size // 190):
        frame = {"functionName": name(function), "scriptId": "7", "url": f"module{function % 97}.js"}
        frame |= {"lineNumber": function, "columnNumber": 4}
        write("]}" * (previous - depth + 1) + ("," if depth <= previous else ""))
        write(f'{{"callFrame":{json.dumps(frame)},"selfSize":{rng.randrange(9999)},"id":{function},"children":[')
        previous = depth
    write("]}" * (previous + 1) + ',"samples":[]}\n')


def edges(count):
    """Whether it opens a function or closes it, and which."""
    path = []
    for depth, function in tree(count):
        while len(path) > depth:
            yield False, path.pop()
        path.append(function)
        yield True, function
    yield from ((False, function) for function in reversed(path))


def chrome_trace(size):
    write('{"traceEvents":[{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"main"}}')
    starts = []
    for time, (opens, function) in enumerate(edges(size // 115), 10**9):
        if opens:
            starts.append(time)
        else:
            start = starts.pop()
            write(f',\n{{"pid":1,"tid":1,"ph":"X","cat":"app","ts":{start},"dur":{time - start},')
            write(f'"name":"{name(function)}","args":{{}}}}')
    write("]}\n")


def speedscope(size):
    frames = json.dumps([{"name": name(function)} for function in range(FUNCTIONS)])
    write(f'{{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{{"frames":{frames}}},')
    write('"profiles":[{"type":"evented","name":"a","unit":"microseconds","startValue":0,"events":[')
    for time, (opens, function) in enumerate(edges(size // 78)):
        write(f'{"," if time else ""}{{"type":"{"O" if opens else "C"}","frame":{function},"at":{time}}}')
    write("]}]}\n")


def bpftrace(size):
    for path in paths(size // 1300):
        write("@[\n" + "".join(f"    {name(function)}+12\n" for function in path[::-1]) + "]: 3\n")


def stack_listing(size):
    for path in paths(size // 1700):
        write("".join(f"          app`{name(function)}+0x12\n" for function in path[::-1]) + "            3\n\n")


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](int(sys.argv[2]) * 10**6)
