#include "apps/viewer/question.h"

#include "formats/io/json_document.h"

namespace profkit::viewer {
namespace {

std::optional<std::size_t> number_in(Json value) { return value.row_in(UINT32_MAX, "list"); }

}  // namespace

Question Question::parse(std::string json) {
  Input bytes = Input::from_bytes("the question", std::move(json));
  const JsonDocument document(bytes);
  const Json root = document.root();
  const auto text = [&](std::string_view key) { return std::string(root[key].text()); };
  Question question{.ask = text("ask"),
                    .page = text("page"),
                    .turn = root["turn"].integer_or(0),
                    .known_functions = number_in(root["known"]).value_or(0),
                    .input = number_in(root["input"]).value_or(0),
                    .base = number_in(root["base"]),
                    .metric = text("metric"),
                    .by = text("by"),
                    .text = text("text"),
                    .function = number_in(root["function"]),
                    .inverted = root["inverted"].is_true(),
                    .fits_kept = root["fitsKept"].is_true()};
  for (const std::size_t row : root["passes"].rows()) {
    const Json pass = root["passes"][row];
    question.passes.push_back({std::string(pass[0].text()), std::string(pass[1].text())});
  }
  for (const std::size_t row : root["zoom"].rows()) question.zoom.push_back(number_in(root["zoom"][row]).value_or(0));
  return question;
}

}  // namespace profkit::viewer
