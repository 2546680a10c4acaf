/* The schema, as the migrations that build it. One that has been released never changes: a new
 * need adds another. docs/database.md describes the columns.
 *
 * Besides its local `id`, every row has a key made of its content, by which databases can be
 * joined. */
#include "autotune/database/sql.h"

#include "core/base/arena.h"

static const char *const migrations[] = {
    "CREATE TABLE problems (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  key TEXT NOT NULL,\n"
    "  basis TEXT NOT NULL,\n"
    "  kernel TEXT NOT NULL,\n"
    "  algorithm_key TEXT NOT NULL,\n"
    "  target TEXT NOT NULL,\n"
    "  device TEXT NOT NULL,\n"
    "  driver TEXT NOT NULL,\n"
    "  threads INTEGER NOT NULL,\n"
    "  sizes TEXT NOT NULL,\n"
    "  data TEXT,\n"
    "  flops REAL,\n"
    "  bytes INTEGER NOT NULL,\n"
    "  reference TEXT NOT NULL,\n"
    "  reference_seconds REAL,\n"
    "  UNIQUE (key, basis));\n"

    "CREATE TABLE variants (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  problem INTEGER NOT NULL REFERENCES problems,\n"
    "  code_key TEXT NOT NULL,\n"
    "  knobs TEXT NOT NULL,\n"
    "  status TEXT NOT NULL,\n"
    "  message TEXT,\n"
    "  validated INTEGER NOT NULL,\n"
    "  seconds REAL,\n"
    "  seconds_low REAL,\n"
    "  seconds_high REAL,\n"
    "  samples INTEGER,\n"
    "  transfer_seconds REAL,\n"
    "  error REAL,\n"
    "  tolerance REAL,\n"
    "  cycles INTEGER,\n"
    "  clock_mhz REAL,\n"
    "  resources TEXT,\n"
    "  utilisation REAL,\n"
    "  limited_by TEXT,\n"
    "  validation TEXT,\n"
    "  counters TEXT,\n"
    "  rank INTEGER,\n"
    "  timeout_seconds REAL,\n"
    "  outrun_by_seconds REAL,\n"
    "  spent_seconds REAL NOT NULL DEFAULT 0,\n"
    "  ranked INTEGER NOT NULL DEFAULT 0,\n"
    "  stamp TEXT,\n"
    "  stamp_agrees INTEGER NOT NULL DEFAULT 1,\n"
    "  recorded TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  UNIQUE (problem, code_key, knobs));\n"
    "CREATE INDEX variants_in_order ON variants (problem);\n"

    "CREATE TABLE selections (\n"
    "  problem INTEGER NOT NULL REFERENCES problems,\n"
    "  members_key TEXT NOT NULL,\n"
    "  objective TEXT NOT NULL DEFAULT 'seconds',\n"
    "  winner TEXT,\n"
    "  ties TEXT NOT NULL,\n"
    "  source TEXT,\n"
    "  budget_seconds REAL NOT NULL,\n"
    "  recorded TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  UNIQUE (problem, members_key, objective));\n"

    "CREATE VIEW results AS SELECT\n"
    "  variants.id AS id, kernel, target, device, sizes, knobs, status, basis, seconds, threads,\n"
    "  validated, 1 AS cached, message, seconds_low, seconds_high, samples, transfer_seconds,\n"
    "  error, tolerance, cycles, clock_mhz, resources, utilisation, limited_by, validation,\n"
    "  counters, recorded, driver, rank\n"
    "FROM variants JOIN problems ON problems.id = variants.problem;\n",

    "ALTER TABLE problems ADD COLUMN precision TEXT;\n"

    "CREATE TABLE limits (\n"
    "  device TEXT NOT NULL,\n"
    "  driver TEXT NOT NULL,\n"
    "  threads INTEGER NOT NULL,\n"
    "  kind TEXT NOT NULL,\n"
    "  bytes INTEGER NOT NULL,\n"
    "  per_second REAL NOT NULL,\n"
    "  recorded TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),\n"
    "  UNIQUE (device, driver, threads, kind, bytes));\n"

    "CREATE TABLE sources (code_key TEXT NOT NULL UNIQUE, text TEXT NOT NULL);\n"
    "INSERT OR IGNORE INTO sources SELECT winner, source FROM selections;\n"
    "ALTER TABLE selections DROP COLUMN source;\n"

    "CREATE VIEW winners AS SELECT * FROM results WHERE id IN (SELECT (\n"
    "  SELECT id FROM variants\n"
    "  WHERE problem = problems.id AND status = 'ok' AND validated AND stamp_agrees\n"
    "  ORDER BY ranked AND NOT EXISTS (SELECT 1 FROM selections WHERE problem = variants.problem\n"
    "                                  AND objective = 'seconds' AND winner = code_key),\n"
    "    seconds NULLS LAST, utilisation, id LIMIT 1) FROM problems);\n",

    "CREATE INDEX variants_by_code ON variants (problem, code_key);\n"
    "ALTER TABLE variants ADD COLUMN lost_to TEXT;\n"
    "UPDATE variants SET lost_to = (SELECT winner FROM selections\n"
    "  WHERE problem = variants.problem AND objective = 'seconds' ORDER BY rowid DESC)\n"
    "WHERE ranked AND code_key NOT IN (SELECT winner FROM selections\n"
    "  WHERE problem = variants.problem AND objective = 'seconds' AND winner IS NOT NULL);\n"
    "DROP VIEW winners;\n"
    "ALTER TABLE variants DROP COLUMN ranked;\n"
    "DROP VIEW results;\n"
    "CREATE VIEW results AS SELECT\n"
    "  variants.id AS id, kernel, target, device, sizes, knobs, status, basis, seconds, threads,\n"
    "  validated, 1 AS cached, message, seconds_low, seconds_high, samples, transfer_seconds,\n"
    "  error, tolerance, cycles, clock_mhz, resources, utilisation, limited_by, validation,\n"
    "  counters, recorded, driver, rank, problem, data, NOT stamp_agrees AS stale\n"
    "FROM variants JOIN problems ON problems.id = variants.problem;\n"
    /* A problem is of one device and one basis, so no winner is chosen across either. */
    "CREATE VIEW winners AS SELECT * FROM results WHERE id IN (SELECT (\n"
    "  SELECT id FROM variants\n"
    "  WHERE problem = problems.id AND status = 'ok' AND validated AND stamp_agrees\n"
    "  ORDER BY problem || ':' || coalesce(lost_to, '') IN (SELECT problem || ':' || code_key\n"
    "      FROM variants WHERE status = 'ok' AND validated AND stamp_agrees),\n"
    "    seconds NULLS LAST, utilisation, id LIMIT 1) FROM problems);\n",
};

const char *schema_migration(int version)
{
    return version < COUNT_OF(migrations) ? migrations[version] : NULL;
}
