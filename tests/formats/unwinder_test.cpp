#include "formats/native/unwinder.h"

#include <execinfo.h>
#include <ucontext.h>

#include <csignal>
#include <deque>
#include <fstream>
#include <random>
#include <sstream>

#include "tests/support/profiles.h"

#ifdef __x86_64__
namespace profkit {
namespace {

/// This very process, stopped, and what glibc makes of its stack.
struct Snapshot {
  [[gnu::noinline]] void take() {
    std::array<void*, 200> returns{};
    const int depth = backtrace(returns.data(), returns.size());
    ucontext_t context{};
    getcontext(&context);
    using enum Registers::Name;
    for (const auto& [ours, theirs] : {std::pair(rip, REG_RIP), {rsp, REG_RSP}, {rbp, REG_RBP}, {rbx, REG_RBX}})
      registers.values[ours] = static_cast<std::uint64_t>(context.uc_mcontext.gregs[theirs]);
    for (int i = 0; i < depth; ++i)
      callers.push_back(reinterpret_cast<std::uint64_t>(returns[static_cast<std::size_t>(i)]));
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      AddressSpace::Region region;
      std::string rights, path;
      char dash = 0;
      std::istringstream(line) >> std::hex >> region.start >> dash >> region.end >> rights >> region.file_offset >>
          path >> path >> path;
      region.binary = &binaries.emplace_back(path);
      if (rights[2] == 'x') space.map(region);
      if (!region.holds(registers.values[rsp])) continue;
      stack.resize(region.end - registers.values[rsp]);
      std::ifstream memory;
      memory.rdbuf()->pubsetbuf(nullptr, 0);
      memory.open("/proc/self/mem");
      memory.seekg(static_cast<std::streamoff>(registers.values[rsp]))
          .read(stack.data(), static_cast<std::streamsize>(stack.size()));
    }
  }

  Registers registers;
  std::string stack;
  std::vector<std::uint64_t> callers;
  std::deque<Binary> binaries;
  AddressSpace space;
};

Snapshot* interrupted = nullptr;

TEST(Unwinder, AgreesWithGlibcThroughASignalHandlerAndOptimizedCode) {
  Snapshot snapshot;
  interrupted = &snapshot;
  std::signal(SIGUSR1, [](int) { interrupted->take(); });
  std::array<int, 2> numbers{};
  std::qsort(numbers.data(), numbers.size(), sizeof(int),
             [](const void*, const void*) { return interrupted->stack.empty() ? std::raise(SIGUSR1) : 0; });
  std::signal(SIGUSR1, SIG_DFL);

  std::vector<std::uint64_t> addresses;
  EXPECT_TRUE(unwind(snapshot.space, snapshot.registers, snapshot.stack, addresses));
  ASSERT_GT(addresses.size(), 10);
  ASSERT_GE(snapshot.callers.size(), addresses.size());
  std::size_t exact = 0;  // only the frame that the signal interrupted made no call
  for (std::size_t back = 1; back < addresses.size(); ++back) {
    const std::uint64_t distance =
        snapshot.callers[snapshot.callers.size() - back] - addresses[addresses.size() - back];
    EXPECT_LE(distance, 1) << back;
    exact += distance == 0 ? 1 : 0;
  }
  EXPECT_EQ(exact, 1);
}

TEST(Unwinder, AShortOrDamagedCopyEndsTheWalk) {
  Snapshot snapshot;
  snapshot.take();
  std::vector<std::uint64_t> whole;
  ASSERT_TRUE(unwind(snapshot.space, snapshot.registers, snapshot.stack, whole));
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 8000; size += 13) {
    std::string copy = snapshot.stack.substr(0, size);
    std::vector<std::uint64_t> part;
    EXPECT_EQ(unwind(snapshot.space, snapshot.registers, copy, part), part.size() == whole.size());
    EXPECT_TRUE(std::equal(part.begin(), part.end(), whole.begin()));
    for (std::size_t i = 0; i < copy.size() / 20; ++i) copy[random() % copy.size()] = static_cast<char>(random());
    unwind(snapshot.space, snapshot.registers, copy, part);
  }
}

TEST(Unwinder, FollowsFramePointersWhereThereAreNoRules) {
  Binary compiled_at_run_time("");
  AddressSpace space;
  space.map({0x1000, 0x2000, 0, &compiled_at_run_time});
  Registers registers;
  registers.values[Registers::rip] = 0x1010;
  registers.values[Registers::rsp] = 0x8000;
  registers.values[Registers::rbp] = 0x8008;
  const std::uint64_t stack[] = {7, 0x8018, 0x1021, 0, 0x1031};
  std::vector<std::uint64_t> addresses;
  EXPECT_TRUE(unwind(space, registers, {reinterpret_cast<const char*>(stack), sizeof(stack)}, addresses));
  EXPECT_THAT(addresses, ElementsAre(0x1010, 0x1020, 0x1030));
}

TEST(AddressSpace, ANewRegionSplitsTheOneThatItOverlaps) {
  Binary first("a"), second("b");
  AddressSpace space;
  space.map({100, 200, 1000, &first});
  space.map({120, 130, 0, &second});
  EXPECT_EQ(space.find(125)->binary, &second);
  EXPECT_EQ(space.find(119)->offset_of(119), 1019);
  EXPECT_EQ(space.find(130)->offset_of(130), 1030);
  EXPECT_EQ(space.find(200), nullptr);
}

}  // namespace
}  // namespace profkit
#endif
