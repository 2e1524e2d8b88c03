// What the MEX functions of scfree-translate call.
#pragma once

#include <new>
#include <utility>

#include <scfree/detail/mex/factors.hpp>
#include <scfree/detail/mex/operands.hpp>
#include <scfree/detail/mex/partition.hpp>
#include <scfree/detail/mex/subscripts.hpp>
#include <scfree/detail/mex/value.hpp>

namespace scfree::mex {

/// Throws `InputError` unless `value` is as the `% scfree:` line has it: `declared`, which is
/// `shape`.
inline void check_argument(const Value& value, const char* name, const char* declared,
                           const Shape& shape, bool logical) {
  const auto text_of = [](Index rows, Index columns, Index pages) {
    return std::to_string(rows) + " x " + std::to_string(columns) +
           (pages == 1 ? "" : " x " + std::to_string(pages));
  };
  if (!value.is_defined()) return;
  if (!is_real(value) || (logical && !is_logical(value))) {
    throw InputError(std::string(name) +
                     (logical ? " must be logical, not "
                              : " must be real, and double, single or logical, not ") +
                     (mxIsComplex(value.get()) ? "complex" : mxGetClassName(value.get())));
  }
  if (has_shape(value, shape)) return;
  const std::string actual = text_of(shape[0], shape[1], shape[2]);
  throw InputError(
      std::string(name) + " must be " + declared + (actual == declared ? "" : ", here " + actual) +
      ", but is " +
      (mxGetNumberOfDimensions(value.get()) > 3
           ? "of more than 3 dimensions"
           : text_of(long_extent(value, 0), long_extent(value, 1), long_extent(value, 2))));
}

inline bool is_sparse(const Value& value) { return value.is_defined() && mxIsSparse(value.get()); }

struct Function {
  int min_arguments;
  std::vector<Parameter> parameters;
  std::vector<int> result_axes;  ///< The split one of each result.
  Distribution distribution;
  Values (*parallel)(const Values& arguments, int wanted, const Partition& split);
  Values (*serial)(const Values& arguments, int wanted);

  /// Has a value for each result that is wanted.
  Values operator()(std::span<const mxArray*> inputs, int wanted) const {
    if (std::ssize(inputs) < min_arguments || inputs.size() > parameters.size())
      throw InputError("takes " + std::to_string(parameters.size()) + " arguments, not " +
                       std::to_string(inputs.size()));
    if (wanted > std::ssize(result_axes))
      throw InputError("has " + std::to_string(result_axes.size()) + " results, not " +
                       std::to_string(wanted));
    Values arguments;
    for (const mxArray* input : inputs) arguments.push_back(Value::borrowed(input));
    const Partition split(arguments, parameters, wanted, distribution);
    std::optional<Values> made;
    std::string reason;
    try {
      made = parallel(arguments, wanted, split);
    } catch (const NeedsSerial& needs) {
      reason = needs.reason;
    }
    if (!reason.empty())
      mexWarnMsgIdAndTxt("scfree:serial", "runs serially, since %s", reason.c_str());
    if (!made) made = run_serially(std::move(arguments), wanted, split);
    for (int i = 0; i < wanted; ++i) {
      if (!(*made)[i].is_defined())
        throw InputError("its result " + std::to_string(i + 1) + " has no value");
    }
    return std::move(*made);
  }

 private:
  /// On every rank, with the rows of all.
  Values run_serially(Values arguments, int wanted, const Partition& split) const {
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = split.whole_argument(arguments[i], parameters[i].axis);
    Values results = serial(arguments, wanted);
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = split.result_from_whole(results[i], result_axes[i]);
    return results;
  }
};

/// The body of `mexFunction`.
inline void serve(const Function& function, int wanted, mxArray** outputs, int count,
                  const mxArray** inputs) {
  // MATLAB's errors need not unwind the stack, so one is raised only when nothing is left on it.
  static std::string problem;
  const char* kind = "scfree:failure";
  try {
    Values results;
    detail::cluster().together([&] {
      results = function({inputs, static_cast<std::size_t>(count)}, wanted);
    });
    for (int i = 0; i < std::max(wanted, 1) && i < std::ssize(results); ++i) {
      if (results[i].is_defined()) outputs[i] = results[i].release();
    }
    return;
  } catch (const InputError& error) {
    kind = "scfree:input";
    problem = error.what();
  } catch (const Error& error) {
    problem = error.what();
  } catch (const std::bad_alloc&) {
    problem = "out of memory";
  }
  if (const char* place = std::exchange(current_loop, nullptr)) problem = place + (": " + problem);
  mexErrMsgIdAndTxt(kind, "%s", problem.c_str());
}

}  // namespace scfree::mex
