#include "formats/perf_data/machine.h"

#include <fmt/format.h>
#include <sys/sysmacros.h>

#include "formats/common/jit_symbol.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_data {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";

bool is_anonymous(std::string_view path) {
  constexpr std::string_view kStarts[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                          "/memfd:", "[heap]",    "[stack",         "[anon"};
  return std::any_of(std::begin(kStarts), std::end(kStarts),
                     [&](std::string_view start) { return path.starts_with(start); });
}

}  // namespace

void Machine::apply(const perf_event_header& head, Fields fields) {
  if (head.type == PERF_RECORD_KSYMBOL) add_kernel_function(fields);
  if (head.type == PERF_RECORD_MMAP || head.type == PERF_RECORD_MMAP2) map(head, fields);
  if (head.type == PERF_RECORD_FORK) fork(head, fields);
  if (head.type == PERF_RECORD_EXIT) end_thread(fields);
  if (head.type != PERF_RECORD_COMM) return;
  // After an exec the old code stays until it is overlaid, since the next samples still have its addresses.
  const std::int32_t process = fields.id();
  Thread& named = thread(process, fields.id());
  named.command = fields.text();
  named.labels.reset();
  named.has_ended = false;
}

Thread& Machine::thread(std::int32_t process, std::int32_t id) {
  if (const auto known = threads_.find(id); known != threads_.end() && known->second.process == process)
    return known->second;
  const auto fresh = [&](std::int32_t own_id, std::shared_ptr<AddressSpace> space) {
    return Thread{process, own_id == 0 ? "swapper" : fmt::format(":{}", own_id), std::move(space)};
  };
  Thread& leader = threads_[process];
  if (!leader.space || leader.process != process) leader = fresh(process, std::make_shared<AddressSpace>());
  return id == process ? leader : threads_[id] = fresh(id, leader.space);
}

void Machine::fork(const perf_event_header& head, Fields fields) {
  const std::int32_t process = fields.id(), parent_process = fields.id(), id = fields.id(), parent_id = fields.id();
  const Thread& known = thread(parent_process, parent_id);
  const Thread parent{parent_process, known.command, known.space};
  // perf makes up forks for the processes that were there before it, and then lists their own code.
  const bool is_made_up = (head.misc & PERF_RECORD_MISC_FORK_EXEC) != 0;
  threads_.erase(id);
  Thread& child = thread(process, id);
  if (!parent.command.starts_with(':')) child.command = parent.command;
  if (process != parent_process && id == process && !is_made_up) *child.space = *parent.space;
  ++version_;
}

/// A thread has samples until a moment after its end, and a process can outlive its first thread.
void Machine::end_thread(Fields fields) {
  constexpr std::size_t kRemembered = 4096;
  const std::int32_t process = fields.id();
  fields.id();
  ended_.push_back(fields.id());
  thread(process, ended_.back()).has_ended = true;
  if (ended_.size() <= kRemembered) return;
  const auto oldest = threads_.find(ended_.front());
  ended_.pop_front();
  if (oldest == threads_.end() || !oldest->second.has_ended) return;
  if (oldest->first != oldest->second.process || oldest->second.space.use_count() == 1) threads_.erase(oldest);
}

/// One that is unloaded stays until other code overlays it.
void Machine::add_kernel_function(Fields fields) {
  const std::uint64_t start = fields.u64();
  const std::uint32_t size = fields.u32();
  fields.take<std::uint16_t>();
  const auto flags = fields.take<std::uint16_t>();
  if ((flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0 || size == 0 || start + size < start) return;
  kernel_space_.map({start, start + size, start, code(fields.text(), "", Code::Kind::named)});
  ++version_;
}

/// A process maps the file as it begins it, just so that perf notes its name.
void Machine::add_jit_dump(std::int32_t process, std::string_view path, std::uint64_t time) {
  Code* const file = code(path, "", Code::Kind::jit_dump);
  if (!file->dump) file->dump.emplace(kernel_.root + file->path());
  if (file->dump->is_empty()) return;
  // Both are the same with `perf record -k mono`.
  const bool has_same_clock = header_.events.front().attributes.use_clockid != 0;
  jit_code_[process] = {file, has_same_clock ? 0 : time - file->dump->start_time()};
}

void Machine::map(const perf_event_header& head, Fields fields) {
  const std::string_view body = fields.rest();
  const std::int32_t process = fields.id(), id = fields.id();
  const std::uint64_t start = fields.u64(), size = fields.u64(), offset = fields.u64();
  std::string build_id;
  Origin origin{.offset = offset, .size = size};
  if (head.type == PERF_RECORD_MMAP2) {
    Fields identity(fields.bytes(24));
    if ((head.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      const auto length = static_cast<unsigned char>(identity.u32());
      build_id = in_hex(identity.rest().substr(0, length));
    } else {
      const std::uint32_t device_kind = identity.u32();
      origin.device = makedev(device_kind, identity.u32());
      origin.inode = identity.u64();
      origin.generation = identity.u64();
    }
    fields.u64();
  }
  std::string_view path = fields.text();
  if (constexpr std::string_view kDeleted = " (deleted)"; path.ends_with(kDeleted)) path.remove_suffix(kDeleted.size());
  const std::uint64_t end = start + size < start ? ~std::uint64_t{0} : start + size;
  const int mode = head.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  ++version_;
  if (mode == PERF_RECORD_MISC_KERNEL && take_prefix(path, kKernelName)) {
    Code* kernel = code(kKernelName, build_id, Code::Kind::kernel);
    kernel_ = {kernel->build_id(), std::string(path), offset, kernel_.root, system()};
    // Without permission to see the kernel's addresses, perf writes zeros.
    kernel_space_.map(start == 0 ? AddressSpace::Region{0, ~std::uint64_t{0}, 0, kernel}
                                 : AddressSpace::Region{start, end, start, kernel});
  } else if (mode == PERF_RECORD_MISC_KERNEL) {
    kernel_space_.map({start, end, start, code(path, build_id, Code::Kind::module)});
  } else if (mode == PERF_RECORD_MISC_USER && (head.misc & PERF_RECORD_MISC_MMAP_DATA) == 0) {
    if (is_jit_dump(path)) return add_jit_dump(process, path, header_.time_of(head.type, body));
    AddressSpace& space = *thread(process, id).space;
    if (is_anonymous(path))
      return space.map({start, end, start, code(fmt::format("/tmp/perf-{}.map", process), "", Code::Kind::run_time)});
    Code* const file = code(path, build_id, Code::Kind::file, origin);
    constexpr std::size_t kMostSegments = 16;
    if (file->first_regions.size() < kMostSegments && file->first_region_with(offset) == nullptr)
      file->first_regions.push_back({start, end, offset, file});
    space.map({start, end, offset, file});
  }
}

Code* Machine::code(std::string_view path, std::string build_id, Code::Kind kind, Origin origin) {
  if (const auto listed = header_.build_ids.find(path); build_id.empty() && listed != header_.build_ids.end())
    build_id = listed->second;
  origin.system = system();
  origin.end_time = end_time_;
  if (!build_id.empty()) origin = {};
  return &code_
              .try_emplace({std::string(path), build_id, origin.inode, origin.generation}, std::string(path), build_id,
                           kernel_.root, origin, kind)
              .first->second;
}

}  // namespace profkit::perf_data
