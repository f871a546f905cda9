volatile int lsink;
void mid(void (*cb)(int), int n) {
  for (int i = 0; i < 1000; i++) lsink++;
  cb(n);
}
