<?php
// A workload for --subtract-overhead: phases from many tiny calls to none. It prints each phase's own timing.
function clamp($x, $low, $high) { return $x < $low ? $low : ($x > $high ? $high : $x); }
function tiny_calls() { $s = 0; for ($i = 0; $i < 400000; $i++) $s += clamp($i, 10, 1000); return $s; }
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
function recursion() { return fib(25); }
function checksum($text) { $s = 0; for ($i = 0; $i < 40; $i++) $s = ($s * 31 + $i) & 0xffff; return $s; }
function medium_calls() { for ($i = 0; $i < 40000; $i++) checksum("x"); }
function compare($a, $b) { return $a <=> $b; }
function callbacks() { mt_srand(1); $a = range(1, 20000); shuffle($a); usort($a, 'compare'); }
function built_ins() { for ($i = 0; $i < 100000; $i++) md5(str_repeat("ab", 50) . $i); }
function bulk_work() { $text = str_repeat("lorem ipsum ", 200000); for ($i = 0; $i < 5; $i++) sha1($text); }
function plain_loop() { $s = 0; for ($i = 0; $i < 3000000; $i++) $s = ($s + $i * $i) & 0xffff; return $s; }

foreach (['tiny_calls', 'recursion', 'medium_calls', 'callbacks', 'built_ins', 'bulk_work', 'plain_loop'] as $phase) {
  $start = hrtime(true);
  $phase();
  echo $phase, " ", hrtime(true) - $start, "\n";
}
