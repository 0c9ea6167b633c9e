"""query, against what the Sessions program holds by construction."""

import collections
import csv
import io
import json
import re
import signal
import subprocess

import pytest

from analyzer import (COMPLETE, PARTIAL, PROGRAM, ROOT, USAGE, answer, by_name, heed_ctrl_c,
                      refusal, run, static_value, text)
from core_patcher import address, java_offset
from corekit import elf
from scripting import import_vmcore, needs_module

IDS = range(2000)
ADMINS = [499, 999, 1499, 1999]
CITIES = ["Oslo", "Osaka", "Lima"]
NOTES = ["=cmd|' /C calc'!A0", "\x1b[2Jwiped", 'a,"b"\nc', "-5", None, "café €"]
ALL_NOTES = "SELECT field(value, 'text') AS t FROM elements(static('fixture.Sessions.NOTES'))"


def in_fixture(sql):
    return sql.replace("shop.Sessions", "fixture.Sessions").replace("shop.", "fixture.Sessions$")


def rows(core, sql, status=COMPLETE):
    return answer("query", core, in_fixture(sql), status=status)["rows"]


def column(core, sql):
    return [value for (value,) in rows(core, sql)]


def counted(values):
    return sorted(map(list, collections.Counter(values).items()))


def test_the_manuals_ten_queries(each_core):
    block = re.search(r"```sql\n(.*?)```", (ROOT / "docs/query.md").read_text(), re.DOTALL)[1]
    (of_bob, states, of_os, by_city, largest, items, admins, arrays, serving, source) = (
        rows(each_core, sql) for sql in block.split("\n\n"))
    assert of_bob == [[i] for i in IDS if i % 50 == 1]
    assert states == [["ACTIVE", 1500], ["EXPIRED", 500]]
    assert sorted(of_os) == sorted(["bob" if i == 1 else f"user{i}"]
                                   for i in range(50) if i % 3 < 2)
    assert by_city == [[city, sum(i for i in IDS if CITIES[i % 50 % 3] == city) / 100]
                       for city in sorted(CITIES)]
    assert sorted(each for each, _ in largest) == ADMINS
    assert all(100_000 < retained < 101_000 for _, retained in largest)
    assert items == counted(f"item{item}" for i in IDS for item in range(i % 5))
    assert sorted(admins) == sorted([f"sid-{i}"] for i in ADMINS)
    assert [row for row in arrays if row[2] == 100_000] == 4 * [
        ["fixture.Sessions$AdminSession", "audit", 100_000]]
    assert serving == [["request", "WAITING"]]
    assert re.fullmatch(r"file:/.*/build-fixtures/[^/]+/", source[0][0])


def test_columns_have_the_values_of_their_fields(each_core):
    assert rows(each_core, 'SELECT id, state, visits, score, secure FROM "shop.Session" ORDER BY id'
                ) == [[i, "ACTIVE" if i % 4 else "EXPIRED", i * 3 if i % 10 else None, i / 10,
                       int(i % 2 == 0)] for i in IDS if i not in ADMINS]


def test_tables_agree_with_the_commands(shop):
    counts = collections.Counter()
    for each in answer("histogram", shop.core)["classes"]:
        counts[each["name"]] += each["bytes"]
    assert dict(rows(shop.core, "SELECT class, sum(size) FROM objects GROUP BY 1")) == counts


def test_threads_roots_and_references(core):
    threads = by_name(answer("threads", core)["threads"])
    assert sorted(column(core, "SELECT name FROM threads")) == sorted(threads)
    assert rows(core, "SELECT method, line FROM frames WHERE thread = 'request' ORDER BY depth"
                ) == [[each["method"], each["line"]] for each in threads["request"]["frames"]]
    first = static_value(core, "fixture.Sessions", "first")
    assert "fixture.Sessions.serve" in " ".join(
        column(core, f"SELECT method FROM roots WHERE object = '{first}' AND method IS NOT NULL"))
    assert {"user", "state", "total", "cart", "attributes"} <= set(
        column(core, f"SELECT via FROM refs WHERE source = '{first}'"))
    assert rows(core, "SELECT key, value FROM entries(static('shop.Sessions.first.attributes'))"
                ) == [["theme", "dark"]]


def test_a_class_is_chosen_by_its_loader_or_its_interface(core):
    loader = column(core, "SELECT loader FROM classes WHERE name = 'shop.User'")[0]
    assert column(core, f'SELECT count(*) FROM "shop.User@{loader}"') == [50]
    assert refusal("query", core, in_fixture('SELECT * FROM "shop.User@boot"'), status=USAGE)
    lists = column(core, 'SELECT DISTINCT class_of(address) FROM "java.util.List+"')
    assert "java.util.ArrayList" in lists and "java.util.HashMap" not in lists


@pytest.mark.parametrize("test, count", [
    ("user = {:#x}", 40), ("{:#x} = user", 40), ("{:d} = s.user", 40), ("{:#X} <> user", 1960),
    ("'{:#018x}' = user", 40), ("user IN (1, {:#x})", 40), ("user NOT IN ({:#x})", 1960),
    ("field({:#x}, 'name') = field(user, 'name')", 40), ("id & {:#x} = 0 AND id = 0", 1),
    ("address_number(user) BETWEEN address_number({0:#x}) AND address_number('{0:#x}')", 40),
    ("id = 0x10", 1), ("id < 0x10", 16)])
def test_an_address_may_be_written_as_a_number(core, test, count):
    (bob,) = map(address, column(core, "SELECT address FROM shop.User WHERE name = 'bob'"))
    assert column(core, "SELECT count(*) FROM INSTANCEOF shop.Session s WHERE " + test.format(bob)
                  ) == [count]


def test_the_address_of_a_class_or_an_array_needs_no_quotes(core):
    (user,) = column(core, "SELECT address FROM classes WHERE name = 'shop.User'")
    for test in (f"= {user}", f"IN ({user})"):
        assert column(core, f"SELECT name FROM classes WHERE address {test}") == [
            in_fixture("shop.User")]
    notes = address(static_value(core, "fixture.Sessions", "NOTES"))
    assert rows(core, f"SELECT length_of({notes:#x}), length_of({notes})") == [[len(NOTES)] * 2]


@pytest.mark.parametrize("test", [
    "address IS {}", "address > {}", "address BETWEEN {0} AND {0}", "{} = ref(address, 'user')",
    "CASE address WHEN {} THEN 1 END"])
def test_an_address_is_refused_where_it_would_be_a_number(core, test):
    first = static_value(core, "fixture.Sessions", "first")
    sql = in_fixture(f"SELECT id FROM shop.Session WHERE {test.format(first)}")
    assert f"write '{first}'" in refusal("query", core, sql, status=USAGE)


def test_numbers_in_objects_compare_as_numbers(core):
    assert column(core, "SELECT id FROM shop.Session+ WHERE number_of(total) > 19.5 ORDER BY id"
                  ) == list(IDS[1951:])
    found = dict(rows(core, "SELECT expected, number_of(value) FROM shop.Sample"))
    expected = {"-4": -4, str(2**40): 2**40, "-77": -77, "12.50": 12.5, "1E+9": 1e9, "0": 0,
                str(1 - 10**40): -1e40, "EXPIRED": None, "0987-06-05": None, None: None}
    assert {each: found[each] for each in expected} == expected


def test_what_only_some_rows_have_is_null_in_the_others(core):
    roles = "SELECT field(address, 'role') FROM shop.Session+ WHERE id IN ({}) ORDER BY id"
    assert column(core, roles.format("1, 499")) == [None, "root"]
    assert column(core, roles.format("1, 2")) == [None, None]
    assert column(core, "SELECT count(field(value, 'intCompact')) FROM shop.Sample") == [5]


def test_a_join_on_targets_gives_each_reference_once(core):
    found = rows(core, "SELECT r.via, s.expected FROM shop.Sample s CROSS JOIN refs r "
                       "ON r.strength = 'strong' AND r.target = s.address "
                       "WHERE r.source || '' = static('shop.Sessions.SAMPLES.elementData')")
    assert sorted(found) == sorted(rows(
        core, "SELECT '[' || position || ']', field(value, 'expected') "
              "FROM elements(static('shop.Sessions.SAMPLES'))"))
    in_table = ("SELECT count(*), count(DISTINCT r.via) "
                "FROM elements(static('shop.Sessions.BY_ID.table')) e CROSS JOIN refs r "
                "ON r.target = e.value WHERE r.source || '' = e.container")
    (used,) = column(core, "SELECT count(value) FROM elements(static('shop.Sessions.BY_ID.table'))")
    assert used > 1000 and rows(core, in_table) == [[used, used]]


def test_a_join_searches_by_the_joined_column(core):
    def inner_plan(test):
        return rows(core, "EXPLAIN QUERY PLAN SELECT 1 FROM shop.User u CROSS JOIN refs r "
                          f"WHERE {test}")[-1][-1]

    by_target = inner_plan("r.target = u.address")
    assert inner_plan("r.via = 'user' AND r.target = u.address") == by_target
    assert inner_plan("r.via IN ('user', 'home')") == inner_plan("1") != by_target


@pytest.mark.parametrize("sql, advice", [
    ("SELECT field(state, 'ordinal') FROM shop.Session", "ref(address"),
    ("SELECT 1 FROM shop.User u, elements(u.name)", "ref(address"),
    ("SELECT 1 FROM shop.Session s, entries(s.visits)", "ref(address"),
    ("SELECT field(address, 'rol') FROM shop.Session+", "no field rol"),
    ("SELECT field(user, 'role') FROM shop.Session+", "no field role"),
    ('SELECT * FROM "java.lang.Object[]+"', "subtypes of an array"),
    ('SELECT * FROM shop.User WHERE name = "nam"', "nam; text goes in single quotes;"),
    ('SELECT * FROM "shop.Sesion"', "fixture.Sessions$Session?"),
    ('SELECT visitz FROM "shop.Session"', "visits?"),
    ("SELECT field(user, 'hom.city') FROM \"shop.Session\"", "home?"),
    ('SELECT * FROM "shop.User" WHERE name = "nobody"', "single quotes"),
    ("SELECT * FROM threds", "threads?"),
    ("SELECT retained_sise(1)", "retained_size?"),
    ('SELECT size_of(name) FROM "shop.User"', "ref(address"),
    ("SELECT 'a' REGEXP '('", "("),
    ("SELECT FROM", "syntax error")])
def test_a_mistake_gets_advice(core, sql, advice):
    assert advice in refusal("query", core, in_fixture(sql), status=USAGE)


@pytest.mark.parametrize("sql", [
    "ATTACH '{file}' AS other", "VACUUM INTO '{file}'", "SELECT 1; ATTACH '{file}' AS other",
    "SELECT load_extension('{file}')", "SELECT writefile('{file}', 'x')",
    "SELECT readfile('{file}')", "PRAGMA temp_store_directory = '{file}'", "CREATE TABLE t(a)",
    "WITH one AS (SELECT 1) DELETE FROM threads", "EXPLAIN PRAGMA temp_store = FILE"])
def test_no_query_reaches_a_file(core, scratch, sql):
    assert refusal("query", core, sql.format(file=scratch / "file"), status=USAGE)
    assert list(scratch.iterdir()) == []


def test_text_from_the_heap_stays_text(core):
    assert column(core, ALL_NOTES) == NOTES
    shown = text("query", core, ALL_NOTES)
    assert "\x1b" not in shown and len(shown.splitlines()) == len(NOTES) + 2
    table = list(csv.reader(io.StringIO(text("query", core, ALL_NOTES + " ORDER BY position",
                                             "--csv"))))
    assert table[:2] + table[3:] == [["t"], ["'" + NOTES[0]], [NOTES[2]], ["'-5"], [], [NOTES[5]]]
    assert "\x1b" not in table[2][0] and table[2][0].endswith("wiped")
    assert text("query", core, "SELECT -5 AS n", "--csv") == '"n"\n-5\n'


def test_sql_may_come_from_a_saved_file_or_a_pipe(core, scratch):
    saved = "\ufeff-- users\r\nSELECT count(*)\r\nFROM fixture.Sessions$User;\r\n".encode()
    (scratch / "my users.sql").write_bytes(saved)
    assert answer("query", core, scratch / "my users.sql")["rows"] == [[50]]
    assert json.loads(run("query", core, "-", "--json", input=saved).stdout)["rows"] == [[50]]
    typed = in_fixture("select name from \"shop.User\" where name = 'bob' --json\n")
    assert json.loads(run("shell", core, input=typed.encode()).stdout)["rows"] == [["bob"]]


def test_damage_is_null_and_makes_the_answer_partial(core):
    (user,) = map(address, column(core, "SELECT address FROM \"shop.User\" WHERE name = 'bob'"))
    with elf.overwritten(core, elf.file_offset(core, user + java_offset(core, user, "name")),
                         b"\x10\0\0\0"):
        names = [name for (name,) in rows(core, 'SELECT name FROM "shop.User"', PARTIAL)]
    assert len(names) == 50 and names.count(None) == 1


def test_a_lookup_by_address_does_not_scan_and_a_scan_builds_no_graph(core):
    first = static_value(core, "fixture.Sessions", "first")
    other = address(static_value(core, "fixture.Sessions", "SAMPLES"))
    # A walk would meet the destroyed header.
    with elf.overwritten(core, elf.file_offset(core, other), b"\xff" * 12):
        assert column(core, f"SELECT id FROM \"shop.Session\" WHERE address = '{first}'") == [0]
        rows(core, 'SELECT count(*) FROM "shop.Session"', PARTIAL)

    def steps(sql):
        return run("query", core, in_fixture(sql), "-v").stderr

    assert "dominator" in steps('SELECT retained_size(address) FROM "shop.User"')
    assert "dominator" not in steps('SELECT size_of(address) FROM "shop.User"')


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def test_ctrl_c_stops_a_query(core):
    with subprocess.Popen([PROGRAM, "query", core, ENDLESS.format("i"), "--csv"],
                          stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as query:
        assert query.stdout.readline() == b'"i"\n'
        query.send_signal(signal.SIGINT)
        query.communicate(timeout=60)
    assert query.returncode == -signal.SIGINT


@needs_module
def test_python_gets_records_and_objects(core):
    vmcore = import_vmcore()
    dump = vmcore.open(core)
    (bob,) = dump.query(in_fixture('SELECT address, name FROM "shop.User" WHERE name = ?'), "bob")
    assert (bob.name, bob.address.home.city) == ("bob", "Osaka")
    assert len(dump.query(in_fixture('SELECT id FROM "shop.Session" WHERE user = ?'), bob.address)
               ) == 40
    with pytest.raises(vmcore.UsageError, match="threads"):
        dump.query("SELECT * FROM threds")


@needs_module
def test_a_python_value_matches_what_the_column_holds(core):
    dump = import_vmcore().open(core)
    first = dump.find_class("fixture.Sessions").statics["first"]

    def count(test, *values):
        sql = f"SELECT count(*) AS n FROM shop.Session+ WHERE {test}"
        return dump.query(in_fixture(sql), *values)[0].n

    name, visits = dump.query(in_fixture(
        "SELECT ref(user, 'name') AS a, ref(address, 'visits') AS b FROM shop.Session WHERE id = 1"
    ))[0].values()
    for test in ("user = ?", "? = user", "user IN (?)", "user = :user"):
        assert count(test, first.user.address) == count(test, first.user) == 40
    for test in ("state = ?", "state IS ?", "ref(address, 'state') = ?"):
        assert count(test, first.state) == 500
    for test in ("field(user, 'name') = ?", "ref(user, 'name') = ?"):
        assert count(test, name) == 40
    assert count("visits = ?", visits) == count("ref(address, 'visits') = ?", visits) == 1
    assert count("id < ? AND class_of(?) = 'java.lang.String' AND state = ?", 8, name,
                 first.state) == 2
    assert count("user = ?2 AND id < ?1", 100, first.user.address) == 2


@needs_module
def test_a_signal_stops_a_query_in_python(core):
    script = ("import signal\n"
              "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
              "try:\n"
              "    signal.setitimer(signal.ITIMER_REAL, 0.2)\n"
              f"    dump.query('{ENDLESS.format('count(*)')}')\n"
              "except KeyboardInterrupt:\n"
              "    print(dump.query('SELECT 7 AS n')[0].n)\n")
    assert run("script", core, "-", input=script.encode()).stdout == "7\n"
