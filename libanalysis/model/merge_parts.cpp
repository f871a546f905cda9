#include "libanalysis/model/merge_parts.h"

#include "libanalysis/model/thread_labels.h"

namespace profkit {

void forget_threads(Profile& profile) {
  Symbols& symbols = profile.symbols;
  InternTable<LabelSet, LabelSetId> kept;
  Column<LabelSetId, LabelSetId> new_id;
  for (const LabelSet labels : symbols.label_sets) {
    std::vector<Label> rest(labels.begin(), labels.end());
    std::erase_if(rest, [&](const Label& l) {
      const std::string_view key = symbols.strings[l.key];
      return key == kProcessLabel || key == kThreadLabel || (key == kCpuLabel && l.text == StringId::none);
    });
    new_id.push_back(kept.intern(rest));
  }
  symbols.label_sets = std::move(kept);
  if (Stacks* stacks = profile.stacks()) {
    for (Sample& sample : stacks->samples) sample.labels = new_id[sample.labels];
  } else {
    for (Node& node : profile.graph()->nodes) node.labels = new_id[node.labels];
  }
}

std::map<std::string, Profile> parts_to_merge(const Profile& profile, const std::optional<std::string>& label) {
  if (label && profile.stacks() == nullptr) throw Error("a call graph cannot be divided by a label");
  const auto part_name = [&](LabelSetId labels) {
    const std::optional<Label> own = label ? profile.symbols.find_label(labels, *label) : std::nullopt;
    return own ? value_of(profile.symbols, *own) : std::string();
  };
  std::map<std::string, Profile> parts;
  if (const Stacks* const stacks = profile.stacks()) {
    const Profile empty{profile.symbols, profile.metrics, profile.metadata,
                        Stacks{stacks->table, CostTable<Sample>(stacks->samples.width())}};
    if (!label) parts.emplace("", empty);
    Column<Stacks*, LabelSetId> part_of(profile.symbols.label_sets.size(), nullptr);
    for (const std::size_t row : stacks->samples.ids()) {
      const Sample& sample = stacks->samples[row];
      Stacks*& part = part_of[sample.labels];
      if (part == nullptr) part = parts.try_emplace(part_name(sample.labels), empty).first->second.stacks();
      part->samples.add({sample.stack, sample.labels}, stacks->samples.costs(row));
    }
  } else {
    parts.emplace("", profile);
  }
  for (auto& [value, part] : parts) forget_threads(part);
  return parts;
}

}  // namespace profkit
