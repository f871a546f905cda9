// Nearly all its work is in code that the compiler inlines. Tests refer to its lines by their comments.
#include <algorithm>
#include <cstring>
#include <vector>

namespace shop {

static int price_of(int item) { return item * item % 97; }

__attribute__((noinline)) long count_found(const std::vector<int>& items) {
  long found = 0;
  for (int wanted = 0; wanted < 50; ++wanted) {
    found += std::find(items.begin(), items.end(), wanted * 41) != items.end() ? 1 : 0;  // find
  }
  return found;
}

__attribute__((noinline)) void order(std::vector<int>& items) {
  std::sort(items.begin(), items.end(), [](int a, int b) { return price_of(a) < price_of(b); });  // sort
}

__attribute__((noinline)) long total(const std::vector<int>& items) {
  long sum = 0;
  for (const int item : items) sum += item;
  return sum;
}

__attribute__((noinline)) void clear(std::vector<int>& items) {
  std::memset(items.data(), 0, items.size() * sizeof(int));  // memset
  items.front() = 1;
}

}  // namespace shop

int main(int count, char** /*arguments*/) {
  std::vector<int> items(2000);
  long result = 0;
  for (int round = 0; round < (count > 1 ? 1000 : 1); ++round) {
    for (std::size_t index = 0; index < items.size(); ++index) items[index] = static_cast<int>(index);
    result += shop::count_found(items);
    shop::order(items);
    result += shop::total(items);
    shop::clear(items);
  }
  return result == 0 ? 1 : 0;
}
