#include <absl/strings/escaping.h>

#include <deque>
#include <filesystem>
#include <numeric>

#include "formats/io/lines.h"
#include "formats/native/abi.h"
#include "tests/support/profiles.h"
#include "tests/support/recording.h"

namespace profkit {
namespace {

std::vector<std::uint64_t> hex_numbers(std::string_view& text) {
  std::vector<std::uint64_t> numbers;
  for (std::string_view rest = text; const auto number = parse_integer<std::uint64_t>(take_word(rest), 16); text = rest)
    numbers.push_back(*number);
  return numbers;
}

/// What testdata/programs/snapshots.c printed.
struct ArmProcess {
  struct Stop {
    Registers registers;
    std::string stack{};
    std::vector<std::uint64_t> frames{};  ///< From libgcc, innermost first.
  };

  /// Its libraries are there only if it was just recorded.
  ArmProcess(const std::string& path, bool has_libraries) {
    const bool is_narrow = base_name(path).starts_with("arm");
    const std::string root = is_narrow ? "/usr/arm-linux-gnueabihf" : "/usr/aarch64-linux-gnu";
    Input input = Input::open(path + ".txt.zst");
    for_each_line(input, [&](std::uint64_t /*number*/, std::string_view line) {
      const std::string_view kind = take_word(line);
      if (kind == "stack")
        return static_cast<void>(stops.back().stack = absl::HexStringToBytes(std::string(trim(line))));
      const std::vector<std::uint64_t> numbers = hex_numbers(line);
      if (kind == "map" && line.empty()) program = {numbers[0], numbers[1], numbers[2], &binaries.emplace_back(path)};
      if (kind == "map" && line.empty()) space.map(program);
      if (kind == "map" && !line.empty())
        space.map({numbers[0], numbers[1], numbers[2],
                   &binaries.emplace_back(has_libraries ? root + std::string(trim(line)) : "")});
      if (kind == "frames") stops.back().frames = numbers;
      if (kind != "registers") return;
      stops.push_back({{.architecture = is_narrow ? Architecture::arm : Architecture::aarch64}});
      std::copy(numbers.begin(), numbers.end(), stops.back().registers.values.begin());
    });
  }

  std::deque<Binary> binaries;
  AddressSpace::Region program;
  AddressSpace space;
  std::vector<Stop> stops;
};

/// Without the libraries, up to the first frame in one. Returns the number of frames that were compared.
std::size_t expect_libgccs_frames(const ArmProcess& process, const ArmProcess::Stop& stop, bool has_libraries) {
  std::vector<std::uint64_t> ours;
  const bool is_whole = unwind(process.space, stop.registers, stop.stack, ours);
  EXPECT_TRUE(is_whole || !has_libraries);
  std::size_t level = 1;  // the two saw the innermost frame at different instructions
  for (; level < stop.frames.size() && stop.frames[level] != 0; ++level) {
    if (level == ours.size()) ADD_FAILURE() << "it ends after " << level << " frames";
    if (level == ours.size()) break;
    // Ours lie in the call, or at the very instruction that a signal stopped.
    EXPECT_LE(stop.frames[level] - ours[level], 1) << "at level " << level;
    if (!has_libraries && process.space.find(ours[level]) != nullptr && !process.program.holds(ours[level])) break;
  }
  // On 32-bit Arm, libgcc leaves out the frame that cannot be unwound: _start.
  EXPECT_TRUE(!has_libraries || ours.size() <= level + 1);
  return level;
}

/// `./dev arm-test` records many more, in the folder that it names.
TEST(ArmUnwinder, EqualsLibgcc) {
  const char* const fresh = std::getenv("PROFKIT_ARM_SNAPSHOTS");
  std::size_t stops = 0, frames = 0;
  for (const auto& entry : std::filesystem::directory_iterator(fresh != nullptr ? fresh : testdata_path("arm"))) {
    if (entry.path().has_extension()) continue;
    const ArmProcess process(entry.path(), fresh != nullptr);
    for (const ArmProcess::Stop& stop : process.stops) {
      SCOPED_TRACE(entry.path().filename().string() + ", stop " + std::to_string(&stop - process.stops.data()));
      frames += expect_libgccs_frames(process, stop, fresh != nullptr);
    }
    stops += process.stops.size();
  }
  std::cout << stops << " stops, " << frames << " frames\n";
  EXPECT_GT(frames, 100);
}

TEST(ArmUnwinder, FollowsSignedFramePointersWhereThereAreNoRules) {
  ArmProcess process(testdata_path("arm/aarch64-signed"), false);
  const ArmProcess::Stop& stop = process.stops.at(4);
  std::vector<std::uint64_t> by_rules, by_chain;
  unwind(process.space, stop.registers, stop.stack, by_rules);
  process.space.map({process.program.start, process.program.end, 0, &process.binaries.emplace_back("")});
  unwind(process.space, stop.registers, stop.stack, by_chain);
  EXPECT_GE(by_chain.size(), 8);
  EXPECT_EQ(by_chain, by_rules);
}

TEST(ArmUnwinder, ScansOnRequestAndMarksItsGuesses) {
  ArmProcess process(testdata_path("arm/arm-thumb"), false);
  const ArmProcess::Stop& stop = process.stops.at(5);  // qsort's, whose library is missing
  std::vector<std::uint64_t> plain, scanned;
  EXPECT_FALSE(unwind(process.space, stop.registers, stop.stack, plain));
  unwind(process.space, stop.registers, stop.stack, scanned, {.scans = true});
  ASSERT_GT(scanned.size(), plain.size() + 1);
  EXPECT_EQ(scanned[plain.size()], kGuessMark);
  const auto in_main = std::find_if(stop.frames.rbegin(), stop.frames.rend(),
                                    [&](std::uint64_t at) { return process.program.holds(at); });
  EXPECT_THAT(scanned, testing::Contains(*in_main - 1));
}

/// One sample of a stop as perf would record it, read on this machine.
std::string as_perf_data(const std::string& name, std::size_t number, const std::string& machine, std::uint64_t mask,
                         const std::vector<std::size_t>& order, bool scans = false) {
  const ArmProcess process(testdata_path("arm/" + name), false);
  const ArmProcess::Stop& stop = process.stops.at(number);
  const Abi& abi = kAbis[row_of(stop.registers.architecture)];
  std::vector<std::uint64_t> values;
  values.reserve(order.size());
  for (const std::size_t index : order) values.push_back(stop.registers.values[index]);
  Recording recording;
  recording.feature(6, machine).map(1, 7, process.program.start, "/" + name, {.offset = process.program.file_offset});
  for (const std::uint64_t at : stop.frames) {
    if (!process.program.holds(at)) recording.map(1, 7, at - 8, "/lib/absent.so");
  }
  recording.copied_sample(stop.registers.values[abi.program_counter], abi.word_size, mask, values, stop.stack);
  return stacks(parse_bytes(recording.as_pipe(), {.read = {.symfs = testdata_path("arm"), .scans_stacks = scans}}));
}

std::vector<std::size_t> first_numbers(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(ArmPerfData, IsReadOnAnyHost) {
  const std::string path =
      "main;with_many_registers;with_many_registers;with_many_registers;with_varying_frame;snapshot 1000\n";
  EXPECT_THAT(as_perf_data("aarch64-signed", 3, "aarch64", (1ULL << 33) - 1, first_numbers(33)),
              testing::EndsWith(path));
  EXPECT_THAT(as_perf_data("arm-thumb", 3, "armv7l", 0xffff, first_numbers(16)), testing::EndsWith(path));
  // A 32-bit process under a 64-bit kernel.
  std::vector<std::size_t> order = first_numbers(13);
  order.insert(order.end(), {Registers::arm_lr, Registers::arm_sp, Registers::arm_pc});
  EXPECT_THAT(as_perf_data("arm-thumb", 3, "aarch64", 0x1c0001fff, order), testing::EndsWith(path));
  EXPECT_THAT(as_perf_data("arm-thumb", 5, "armv7l", 0xffff, first_numbers(16), true),
              HasSubstr("main;[guessed call];"));
}

TEST(ArmUnwinder, FindsTheCallerOfALeafInTheLinkRegister) {
  const ArmProcess process(testdata_path("arm/aarch64-signed"), false);
  const std::vector<std::uint64_t>& frames =
      process.stops.back().frames;  // snapshot, handler, return, leaf, its caller
  Registers registers{.architecture = Architecture::aarch64};
  registers.values[Registers::aarch64_lr] = frames.at(4);
  registers.values[Registers::aarch64_pc] = frames.at(3);
  EXPECT_EQ(return_in_link_register(process.space, registers), frames[4]);
  registers.values[Registers::aarch64_pc] = frames[1];
  EXPECT_EQ(return_in_link_register(process.space, registers), std::nullopt);
}

}  // namespace
}  // namespace profkit
