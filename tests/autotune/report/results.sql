-- Results whose report is known. The table `wanted` gives the number of rows of the long search.
INSERT INTO problems (id, key, basis, kernel, algorithm_key, target, device, driver, threads, sizes,
                      flops, bytes, reference, reference_seconds, precision, data) VALUES
  (1, 'a', 'measured', 'product', 'p', 'cpu', 'Processor', 'avx2', 4, '{"n":64}',
   1e8, 1e6, 'algorithm', 0.1, 'f32', NULL),
  (2, 'b', 'model', 'product', 'p', 'fpga:card', 'Card', 'card: part at 300 MHz', 1, '{"n":64}',
   1e8, 1e6, 'algorithm', NULL, 'f32', NULL),
  (3, 'c', 'measured', 'product', 'p', 'cuda', 'Accelerator', '12', 80, '{"n":64}',
   1e8, 1e6, 'algorithm', 0.1, 'f32', NULL),
  (4, 'd', 'measured', '</script><img src=x onerror="window.obeyed=1">', 'q', 'cpu',
   '<!--<script>', CAST(x'ff' AS TEXT), 1, '{"<b>":1}', NULL, 0, 'algorithm', NULL, NULL, '@results');

-- `tile` sets most of the time and `unroll` the rest; `noise` does nothing. Every tenth one fails.
WITH RECURSIVE numbers (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers, wanted WHERE i + 1 < count)
INSERT INTO variants (problem, code_key, knobs, status, message, validated, seconds, spent_seconds,
                      lost_to)
SELECT 1, 'code' || i, json_object('noise', i / 12 % 50, 'tile', 16 >> i % 4, 'unroll', 3 - i / 4 % 3),
       iif(i % 10 = 0, 'crashed', 'ok'), iif(i % 10 = 0, 'fault at address ' || i, NULL), i % 10 > 0,
       iif(i % 10 = 0, NULL, 0.002 * (16 >> i % 4) * (1 + 0.1 * (3 - i / 4 % 3)) + i * 1e-10), 0.1,
       iif(i = 11, NULL, 'code11')
FROM numbers;

INSERT INTO variants (problem, code_key, knobs, status, message, validated, seconds, stamp_agrees,
                      utilisation, resources) VALUES
  (1, 'stale', '{"tile":99}', 'ok', NULL, 1, 1e-6, 0, NULL, NULL),
  (2, 'small', '{"units":1}', 'ok', NULL, 0, 4e-4, 1, 0.2, '{"dsp":100}'),
  (2, 'large', '{"units":4}', 'ok', NULL, 1, 1e-4, 1, 0.8, '{"dsp":400}'),
  (2, 'poor', '{"units":3}', 'ok', NULL, 0, 5e-4, 1, 0.6, '{"dsp":300}'),
  (3, 'only', '{}', 'ok', NULL, 1, 1e-3, 1, NULL, NULL),
  (4, 'odd', '{"__proto__":"</script><img src=x>"}', 'build_failed',
   '</pre><script>window.obeyed=1</script>', 0, NULL, 1, NULL, NULL);

INSERT INTO selections (problem, members_key, winner, ties, budget_seconds)
  VALUES (1, 'all', 'code11', '[]', 30);
INSERT INTO sources VALUES ('code11', 'for (;;) puts("</script><img src=x>"); /* the winner */');
INSERT INTO limits (device, driver, threads, kind, bytes, per_second) VALUES
  ('Processor', 'avx2', 4, 'copy', 1e6, 1e10), ('Processor', 'avx2', 4, 'f32', 0, 5e10);
