# Counts words, for record.sh.
foreach word [regexp -all -inline {\w+} [read [open text] 30000]] { dict incr counts [string tolower $word] }
puts [lsort -stride 2 -index 1 -integer $counts]
