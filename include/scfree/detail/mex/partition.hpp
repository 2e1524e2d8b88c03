// How the ranks divide the split dimension of a call, and how the host's values pass between them.
#pragma once

#include <numeric>

#include <scfree/detail/mex/subscripts.hpp>
#include <scfree/detail/mex/value.hpp>
#include <scfree/detail/translated.hpp>

namespace scfree::mex {

using translated::Distribution;

namespace detail {

/// All of a real array but its values.
struct Header {
  Index type = 0;
  Index is_sparse = 0;
  Shape shape{};
  Index entries = 0;

  static Header of(const Value& value) {
    const mxArray* array = value.get();
    const Shape shape{long_extent(value, 0), long_extent(value, 1), long_extent(value, 2)};
    const bool sparse = mxIsSparse(array);
    return {mxGetClassID(array), sparse, shape,
            sparse ? static_cast<Index>(mxGetJc(array)[shape[1]]) : count_of(value)};
  }

  Value allocate() const {
    const auto rows = static_cast<mwSize>(shape[0]);
    const auto columns = static_cast<mwSize>(shape[1]);
    const auto room = static_cast<mwSize>(std::max<Index>(entries, 1));
    const bool logical = type == mxLOGICAL_CLASS;
    if (is_sparse != 0)
      return Value::made(logical ? mxCreateSparseLogicalMatrix(rows, columns, room)
                                 : mxCreateSparse(rows, columns, room, mxREAL));
    return logical ? Value::made(mxCreateLogicalMatrix(rows, columns))
                   : zeros(shape, static_cast<mxClassID>(type));
  }

  /// The memory of `value`, which has this header.
  std::vector<std::span<std::byte>> contents(const Value& value) const {
    const mxArray* array = value.get();
    const auto bytes = [](void* first, Index count, std::size_t size) {
      return std::span(static_cast<std::byte*>(first), count * size);
    };
    const std::span values = bytes(mxGetData(array), entries, mxGetElementSize(array));
    if (is_sparse == 0) return {values};
    return {values, bytes(mxGetIr(array), entries, sizeof(mwIndex)),
            bytes(mxGetJc(array), shape[1] + 1, sizeof(mwIndex))};
  }

  std::uint64_t hash() const { return translated::hash_of(std::as_bytes(std::span(this, 1))); }
};

inline const Cluster& cluster() { return translated::runtime().cluster(); }

/// Every rank's `own`, which is real. Collective.
inline Values from_each_rank(const Value& own) {
  Header header = Header::of(own);
  const std::span header_bytes = std::as_writable_bytes(std::span(&header, 1));
  std::vector parcel(header_bytes.begin(), header_bytes.end());
  for (const std::span part : header.contents(own))
    parcel.insert(parcel.end(), part.begin(), part.end());
  Values all;
  for (const auto& arrived : cluster().trade(std::vector(cluster().size(), parcel))) {
    auto next = arrived.begin();
    const auto take = [&](std::span<std::byte> part) {
      next = std::ranges::copy_n(next, std::ssize(part), part.begin()).in;
    };
    take(header_bytes);
    std::ranges::for_each(header.contents(all.emplace_back(header.allocate())), take);
  }
  return all;
}

/// The places `part` of a matrix along `axis`.
inline Value slice(const Value& matrix, int axis, Range part) {
  Values subscripts(2, text(":"));
  subscripts[axis] = call("colon", {Value(part.begin + 1), Value(part.end)});
  return index(matrix, subscripts);
}

}  // namespace detail

/// Calls a function that draws random numbers. Every rank gets those of the first. Collective.
inline Value draw(const char* function, const Values& arguments) {
  if (detail::cluster().size() == 1) return call(function, arguments);
  return detail::from_each_rank(detail::cluster().rank() == 0 ? call(function, arguments) : empty())
      .front();
}

/// An argument, and which of its axes is split.
struct Parameter {
  const char* name;
  int axis;
};

constexpr int no_axis = -1;

/// The rows of one call. Each rank's loops run on a range of them: an equal share, or under
/// `own_rows` those that it has passed. What concerns other ranks is collective.
class Partition {
 public:
  /// Throws `InputError` unless the ranks' arguments fit together. Under `own_rows`, `[]` among
  /// them becomes a matrix of no rows.
  Partition(Values& arguments, std::span<const Parameter> parameters, int wanted,
            Distribution distribution)
      : has_own_rows_(distribution == Distribution::own_rows && detail::cluster().size() > 1) {
    const Cluster& cluster = detail::cluster();
    if (cluster.size() > 1) agree_on(arguments, parameters, wanted);
    const auto first = std::ranges::find_if(parameters, [](auto one) { return one.axis >= 0; });
    given_count_ = long_extent(mex::given(arguments, first - parameters.begin()), first->axis);
    if (!has_own_rows_) {
      total_ = given_count_;
      own_ = {total_ * cluster.rank() / cluster.size(),
              total_ * (cluster.rank() + 1) / cluster.size()};
      return;
    }
    for (int rank = 0; const Value& count : detail::from_each_rank(Value(given_count_))) {
      if (rank++ == cluster.rank()) own_ = {total_, total_ + given_count_};
      total_ += static_cast<Index>(mxGetScalar(count.get()));
    }
  }

  /// The rows of all ranks.
  Index total() const { return total_; }
  /// This rank's among those.
  Range own() const { return own_; }
  /// The rows of an argument,
  Index given_count() const { return given_count_; }
  /// and this rank's among those.
  Range given() const { return has_own_rows_ ? Range{0, given_count_} : own_; }

  /// All rows, from this rank's.
  static Value gathered(const Value& own_rows, int axis) {
    if (detail::cluster().size() == 1) return own_rows;
    return call(axis == 0 ? "vertcat" : "horzcat", detail::from_each_rank(own_rows));
  }
  /// All rows of an argument.
  Value whole_argument(const Value& argument, int axis) const {
    return has_own_rows_ && axis != no_axis && argument.is_defined() ? gathered(argument, axis)
                                                                     : argument;
  }

  /// What the caller gets of a result, from this rank's rows of it,
  Value result_from_own(const Value& own_rows, int axis) const {
    return has_own_rows_ ? own_rows : gathered(own_rows, axis);
  }
  /// or from all. With fewer than 2 rows it may turn out to have another shape, and stays whole.
  Value result_from_whole(const Value& all, int axis) const {
    return has_own_rows_ && axis != no_axis && all.is_defined() && long_extent(all, axis) == total_
               ? detail::slice(all, axis, own_)
               : all;
  }

 private:
  void agree_on(Values& arguments, std::span<const Parameter> parameters, int wanted) const {
    const std::string_view advice =
        has_own_rows_ ? "under own_rows they may differ only along the split dimension"
                      : "every rank must pass the same arguments, unless each has rows of its own "
                        "and the comment has the clause own_rows";
    translated::require_same({{"the number of arguments", arguments.size()},
                              {"the number of results", static_cast<std::uint64_t>(wanted)}},
                             "every rank must make the same call");
    std::vector<translated::Fingerprint> fingerprints;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const int axis = has_own_rows_ ? parameters[i].axis : no_axis;
      if (axis != no_axis) shape_if_empty(arguments[i], axis);
      fingerprints.push_back({parameters[i].name, hash_of(arguments[i], axis)});
    }
    translated::require_same(fingerprints, advice);
  }

  static void shape_if_empty(Value& argument, int axis) {
    const auto is_blank = [](const Value& value) { return has_shape(value, {0, 0, 1}); };
    const Values models = detail::from_each_rank(
        is_real(argument) && !is_blank(argument) ? detail::slice(argument, axis, {}) : empty());
    const auto model = std::ranges::find_if_not(models, is_blank);
    if (is_blank(argument) && model != models.end()) argument = *model;
  }

  /// With an `axis`, only of its class and its other extents.
  static std::uint64_t hash_of(const Value& value, int axis) {
    if (!is_real(value)) return 0;  // No function takes it.
    detail::Header header = detail::Header::of(value);
    if (axis != no_axis) {
      header.shape.at(axis) = header.entries = 0;
      return header.hash();
    }
    const std::vector parts = header.contents(value);
    return std::accumulate(parts.begin(), parts.end(), header.hash(),
                           [](auto seed, auto part) { return translated::hash_of(part, seed); });
  }

  bool has_own_rows_;
  Index given_count_ = 0;
  Index total_ = 0;
  Range own_;
};

}  // namespace scfree::mex
