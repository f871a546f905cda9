#pragma once

#include <pybind11/pybind11.h>

#include "profkit/profkit.h"

// Values on their way between C++ and Python.
namespace profkit::python {

namespace py = pybind11;

/// Bytes that are not UTF-8 survive as surrogates, as in file names.
py::str to_str(std::string_view bytes);
std::string from_str(const py::handle& text);

/// A dict of columns: an array.array for numbers, else a list.
py::dict to_columns(const DataTable& table);
/// A dict in which each table is a dict of columns.
py::dict to_dict(const DataFields& fields);

/// For each sample a tuple of its function names, outermost first. Equal stacks share one.
py::list stacks_of_samples(const Profile& profile);

/// Gives warnings to Python's warnings module, and notes to the logger "profkit".
void pass_on(HeldLog& log);

/// Runs `job(log)` without the global interpreter lock.
template <typename Job>
auto unlocked(Job job) {
  HeldLog log;
  auto result = [&] {
    const py::gil_scoped_release release;
    return job(log);
  }();
  pass_on(log);
  return result;
}

/// A Python function of a name, an object, a file and a kind, which C++ may call, copy and drop without the lock.
class FunctionCallback {
 public:
  explicit FunctionCallback(py::function function);

  bool is_true_for(const FunctionView& function) const;
  std::string text_for(const FunctionView& function) const;

 private:
  py::object call(const FunctionView& function) const;

  std::shared_ptr<py::function> function_;
};

}  // namespace profkit::python
