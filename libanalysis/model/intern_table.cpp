#include "libanalysis/model/intern_table.h"

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <memory_resource>

#include "libanalysis/model/graph.h"
#include "libanalysis/model/symbols.h"
#include "libanalysis/support/text_map.h"

namespace profkit {
namespace {

std::size_t hash_of(std::string_view text) { return TextHash()(text); }
std::size_t hash_of(const Function& f) { return absl::HashOf(f.object, f.file, f.name); }
std::size_t hash_of(const Mapping& m) { return absl::HashOf(m.object, m.start, m.build_id); }
std::size_t hash_of(const Node& n) { return absl::HashOf(n.function, n.level + n.inline_site, n.context, n.labels); }
std::size_t hash_of(const Frame& f) {
  return absl::HashOf(f.function, f.position.file, f.position.line, f.position.address + f.column);
}
std::size_t hash_of(const LabelSet& labels) {
  std::size_t hash = 0;
  for (const Label& label : labels) hash = absl::HashOf(hash, label.key, label.text, label.number);
  return hash;
}

template <typename Row>
Row keep(const Row& row, std::pmr::memory_resource& /*arena*/) {
  return row;
}

template <typename Item>
const Item* copy_items(const Item* items, std::size_t count, std::pmr::memory_resource& arena) {
  auto* copy = static_cast<Item*>(arena.allocate(count * sizeof(Item), alignof(Item)));
  std::copy_n(items, count, copy);
  return copy;
}

std::string_view keep(std::string_view text, std::pmr::memory_resource& arena) {
  return {copy_items(text.data(), text.size(), arena), text.size()};
}

LabelSet keep(const LabelSet& labels, std::pmr::memory_resource& arena) {
  return {copy_items(labels.data(), labels.size(), arena), labels.size()};
}

bool same(const LabelSet& a, const LabelSet& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

template <typename Row>
bool same(const Row& a, const Row& b) {
  return a == b;
}

}  // namespace

template <typename Row>
Hashed<Row>::Hashed(const Row& given) : row(given), hash(static_cast<std::uint32_t>(hash_of(given))) {}

/// Holds ids, not rows. Each has its hash beside it, so that growing never reads a long name again.
template <typename Row, typename Id>
struct InternTable<Row, Id>::Index {
  struct Slot {
    Id id;
    std::uint32_t hash;
  };
  struct Query {
    const Row& row;
    const Column<Row, Id>& rows;
    std::uint32_t hash;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& key) const { return absl::HashOf(key.hash); }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.id == b.id; }
    bool operator()(const Slot& a, const Query& b) const { return a.hash == b.hash && same(b.rows[a.id], b.row); }
  };

  absl::flat_hash_set<Slot, Hash, Equal> slots;
  // A copy of the table shares the text so far, and adds its own to a new arena, the last.
  std::vector<std::shared_ptr<std::pmr::monotonic_buffer_resource>> arenas;
};

template <typename Row, typename Id>
InternTable<Row, Id>::InternTable() : index_(std::make_unique<Index>()) {
  index_->arenas.push_back(std::make_shared<std::pmr::monotonic_buffer_resource>());
}

template <typename Row, typename Id>
InternTable<Row, Id>::InternTable(const InternTable& other)
    : rows_(other.rows_), index_(std::make_unique<Index>(*other.index_)) {
  index_->arenas.push_back(std::make_shared<std::pmr::monotonic_buffer_resource>());
}

template <typename Row, typename Id>
InternTable<Row, Id>::InternTable(InternTable&& other) noexcept = default;

template <typename Row, typename Id>
InternTable<Row, Id>& InternTable<Row, Id>::operator=(InternTable other) noexcept {
  rows_ = std::move(other.rows_);
  index_ = std::move(other.index_);
  return *this;
}

template <typename Row, typename Id>
InternTable<Row, Id>::~InternTable() = default;

template <typename Row, typename Id>
Id InternTable<Row, Id>::intern(const Row& row) {
  return intern_hashed(Hashed<Row>(row));
}

template <typename Row, typename Id>
Id InternTable<Row, Id>::intern_hashed(const Hashed<Row>& hashed) {
  const typename Index::Query query{hashed.row, rows_, hashed.hash};
  const auto add = [&](const auto& make_slot) {
    make_slot(typename Index::Slot{rows_.push_back(keep(hashed.row, *index_->arenas.back())), query.hash});
  };
  return index_->slots.lazy_emplace(query, add)->id;
}

template <typename Row, typename Id>
void InternTable<Row, Id>::reserve(std::size_t count) {
  index_->slots.reserve(count);
  rows_.reserve(count);
}

template struct Hashed<std::string_view>;
template class InternTable<std::string_view, StringId>;
template class InternTable<std::string_view, ObjectId>;
template class InternTable<std::string_view, FileId>;
template class InternTable<Mapping, MappingId>;
template class InternTable<Function, FunctionId>;
template class InternTable<Frame, FrameId>;
template class InternTable<LabelSet, LabelSetId>;
template class InternTable<Node, NodeId>;

}  // namespace profkit
