#include "apps/python/convert.h"

#include <unordered_map>

#include "libanalysis/support/overloaded.h"

namespace profkit::python {
namespace {

template <typename Object>
Object owned(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<Object>(object);
}

/// A name that many rows share becomes one Python string.
class Converter {
 public:
  py::object text(std::string_view bytes) {
    py::object& known = texts_[bytes];
    return known ? known : known = to_str(bytes);
  }

  py::object value(const Datum& datum) {
    const auto texts = [&](const std::vector<std::string>& all) {
      py::list list;
      for (const std::string& one : all) list.append(to_str(one));
      return py::object(list);
    };
    return std::visit(Overloaded{[](std::monostate) -> py::object { return py::none(); },
                                 [&](std::string_view bytes) { return text(bytes); }, texts,
                                 [](auto number) -> py::object { return py::cast(number); }},
                      datum);
  }

 private:
  std::unordered_map<std::string_view, py::object> texts_;
};

/// The column as an array, or None if not all of it is of this type.
template <typename Number>
py::object as_array(const DataTable& table, std::size_t column, const char* type_code) {
  std::vector<Number> numbers;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto* number = std::get_if<Number>(&table[row][column]);
    if (number == nullptr) return py::none();
    numbers.push_back(*number);
  }
  const py::bytes bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
  return py::module_::import("array").attr("array")(type_code, bytes);
}

struct PythonLog : Log {
  void note(std::string_view message) override { py::module_::import("profkit._log").attr("note")(to_str(message)); }
  void warn(std::string_view message) override { py::module_::import("profkit._log").attr("warn")(to_str(message)); }
};

}  // namespace

py::str to_str(std::string_view bytes) {
  return owned<py::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

std::string from_str(const py::handle& text) {
  if (!py::isinstance<py::str>(text)) throw py::type_error("expected a str, not " + std::string(py::repr(text)));
  return owned<py::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
}

py::dict to_columns(const DataTable& table) {
  Converter convert;
  py::dict columns;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    py::object values = as_array<std::int64_t>(table, column, "q");
    if (values.is_none()) values = as_array<double>(table, column, "d");
    if (values.is_none()) {
      py::list list(table.size());
      for (std::size_t row = 0; row < table.size(); ++row) list[row] = convert.value(table[row][column]);
      values = std::move(list);
    }
    columns[to_str(table.columns[column])] = values;
  }
  return columns;
}

py::dict to_dict(const DataFields& fields) {
  Converter convert;
  py::dict dict;
  for (const auto& [key, value] : fields) {
    const auto* table = std::get_if<DataTable>(&value);
    dict[to_str(key)] = table != nullptr ? to_columns(*table) : convert.value(std::get<Datum>(value));
  }
  return dict;
}

py::list stacks_of_samples(const Profile& profile) {
  const Symbols& symbols = profile.symbols;
  const auto& [table, samples] = *profile.stacks();
  std::vector<py::object> names(symbols.functions().size());
  std::unordered_map<StackId, py::object> stacks;
  py::list result(samples.size());
  for (const std::size_t row : samples.ids()) {
    py::object& stack = stacks[samples[row].stack];
    if (!stack) {
      const std::vector<FrameId> frames = frames_of(table, samples[row].stack);
      py::tuple tuple(frames.size());
      for (std::size_t depth = 0; depth < frames.size(); ++depth) {
        const FunctionId function = symbols.frames[frames[depth]].function;
        py::object& name = names[row_of(function)];
        tuple[depth] = name ? name : name = to_str(symbols.name(function));
      }
      stack = std::move(tuple);
    }
    result[row] = stack;
  }
  return result;
}

void pass_on(HeldLog& log) {
  PythonLog python;
  log.pass_on(python);
}

FunctionCallback::FunctionCallback(py::function function)
    : function_(new py::function(std::move(function)), [](const py::function* held) {
        const py::gil_scoped_acquire lock;
        delete held;
      }) {}

py::object FunctionCallback::call(const FunctionView& function) const {
  return (*function_)(to_str(function.name), to_str(function.object), to_str(function.file),
                      to_str(kKindNames[row_of(function.kind)]));
}

bool FunctionCallback::is_true_for(const FunctionView& function) const {
  const py::gil_scoped_acquire lock;
  return py::bool_(call(function));
}

std::string FunctionCallback::text_for(const FunctionView& function) const {
  const py::gil_scoped_acquire lock;
  const py::object result = call(function);
  return result.is_none() ? "" : from_str(result);
}

}  // namespace profkit::python
