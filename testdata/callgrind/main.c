void mid(void (*)(int), int);
volatile int sink;
void cb1(int n) {
  while (n--) sink++;
}
void cb2(int n) {
  while (n--) sink++;
}
void a(void) { mid(cb1, 10000); }
void b(void) { mid(cb2, 100); }
int rec(int n) { return n ? 1 + rec(n - 1) : 0; }
int main(void) {
  a();
  b();
  rec(5);
  return 0;
}
