// What a stencil's fields are on the CPU, and the names that it may use with them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/stencil_loop.hpp>
#include <scfree/detail/vocabulary.hpp>

namespace scfree::detail {

/// The lanes of `StencilLoop::probe`.
struct Probing : Baseline {};

/// The cells that a stencil is running on. `first` counts from the start of the plane.
struct Site : Position {
  const Patch* patch = nullptr;
  Index row = 0;
  Index column = 0;
  /// Whether cells' values have steered the function, perhaps to where no probe has been.
  mutable bool has_branched = false;
};

template <class Part>
struct [[gnu::packed]] Unaligned {
  Part part;
};

/// A field around the site. It is read-only if `T` is const.
template <class T, class Set>
struct Neighbourhood {
  using Value = std::remove_const_t<T>;
  using Held = Varying<Value, Set>;

  SCFREE_DETAIL_INLINE Held operator()() const { return read(0, 0, std::array<int, 0>{}); }
  SCFREE_DETAIL_INLINE Held operator()(int x) const { return read(0, x, std::array{x}); }
  SCFREE_DETAIL_INLINE Held operator()(int y, int x) const { return read(y, x, std::array{y, x}); }
  SCFREE_DETAIL_INLINE Held operator()(int z, int y, int x) const {
    return read(z, y * pitch + x, std::array{z, y, x});
  }

  template <class Offsets>
  SCFREE_DETAIL_INLINE Held read([[maybe_unused]] int plane, [[maybe_unused]] Index distance,
                                 [[maybe_unused]] const Offsets& offsets) const {
    if constexpr (std::same_as<Set, Probing>) {
      note_read(*operand, offsets);
      return 0;
    } else {
      if (site->has_branched) check(offsets);
      const auto* parts = reinterpret_cast<const Unaligned<typename Held::Part>*>(
          reinterpret_cast<const Value*>(planes[plane]) + site->first + distance);
      Held values;
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < Held::part_count; ++p) values.parts[p] = parts[p].part;
      return values;
    }
  }

  template <std::size_t Count>
  SCFREE_DETAIL_INLINE void check(const std::array<int, Count>& offsets) const {
    if (Count > 0 && Count != site->patch->dimensions)
      throw_failed_check(*operand, Check::offset_count, 0, 0);
    const int limit = site->patch->radius;
    for (const int offset : offsets) {
      if (offset < -limit || offset > limit)
        throw_failed_check(*operand, Check::offset, offset, limit);
    }
  }

  std::byte* const* planes;
  Index pitch;
  const Site* site;
  Held* next;
  const Operand* operand;
};

template <class T, class Set>
class Cursor<Neighbourhood<T, Set>> {
 public:
  explicit Cursor(const Operand& operand) : operand_(&operand) {
    if constexpr (!probing) planes_ = *static_cast<const FieldPlanes*>(operand.values);
  }

  SCFREE_DETAIL_INLINE void begin_row() {
    constexpr int line_bytes = 64;
    constexpr int into_second_cache = 2;
    for (Index offset = 0; offset < planes_.ahead_bytes; offset += line_bytes)
      __builtin_prefetch(planes_.ahead + offset, 0, into_second_cache);
    planes_.ahead += planes_.ahead_stride;
  }

  SCFREE_DETAIL_INLINE Neighbourhood<T, Set> enter(const Site& site) {
    const Neighbourhood<T, Set> field{planes_.around, site.patch->pitch, &site, &next_, operand_};
    if constexpr (stores) next_ = field();
    return field;
  }

  SCFREE_DETAIL_INLINE void leave([[maybe_unused]] const Site& site) const {
    if constexpr (stores) {
      auto* parts = reinterpret_cast<Unaligned<typename Held::Part>*>(
          reinterpret_cast<T*>(planes_.next) + site.first);
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < Held::part_count; ++p) parts[p].part = next_.parts[p];
    }
  }

 private:
  using Held = typename Neighbourhood<T, Set>::Held;
  static constexpr bool probing = std::same_as<Set, Probing>;
  static constexpr bool stores = !std::is_const_v<T> && !probing;

  Held next_ = 0;
  FieldPlanes planes_;
  const Operand* operand_;
};

/// cl_kernels/stencil/stencil.cl has the twins of these.
struct StencilVocabulary : Vocabulary {
  template <class C>
  SCFREE_DETAIL_INLINE bool any_lane(const C& condition) const {
    if constexpr (!OnLanes<C>) {
      return condition != 0;
    } else if constexpr (std::same_as<SetOf<C>, Probing>) {
      return choose_branch(*scfree_site->patch->branches, holds_in_any(condition));
    } else {
      scfree_site->has_branched = true;
      if (!holds_in_any(condition)) return false;
      const LiveLanes& live = scfree_site->live;
      if (live.begin <= 0 && live.end >= SetOf<C>::lanes) [[likely]]
        return true;
      for (int lane = 0; lane < SetOf<C>::lanes; ++lane) {
        if (live.contains(lane) && lane_of(condition, lane) != 0) return true;
      }
      return false;
    }
  }

  template <class T, class Set>
  SCFREE_DETAIL_INLINE static auto& next(const Neighbourhood<T, Set>& field) {
    static_assert(!std::is_const_v<T>, "an In<T> is read-only; declare it as a Field<T>");
    return *field.next;
  }

  template <class T, class Set>
  SCFREE_DETAIL_INLINE static int radius(const Neighbourhood<T, Set>& field) {
    if constexpr (std::same_as<Set, Probing>) check_radius(*field.operand);
    return field.site->patch->radius;
  }

  template <class T, class Set>
  SCFREE_DETAIL_INLINE static long extent(const Neighbourhood<T, Set>& field, int axis) {
    if constexpr (std::same_as<Set, Probing>) check_axis(*field.operand, axis);
    if (field.site->has_branched)
      checked(axis, field.site->patch->dimensions, Check::axis, field.operand);
    return field.site->patch->extents[axis];
  }

  template <class T, class Set>
  SCFREE_DETAIL_INLINE static Lanes<long, Set> coordinate(const Neighbourhood<T, Set>& field,
                                                          int axis) {
    const long count = extent(field, axis);
    const auto wrap = [count](long index) {
      return index >= 0 && index < count ? index : (index % count + count) % count;
    };
    const Site& site = *field.site;
    const Index origin = site.patch->origin[axis];
    if (axis + 1 < site.patch->dimensions) return wrap(origin + (axis == 1 ? site.row : 0));

    const Index first = origin + site.column;
    Lanes<long, Set> indices;
    for (int lane = 0; lane < Set::lanes; ++lane) indices.set(lane, first + lane);
    return first >= 0 && first + Set::lanes <= count ? indices : each_lane(wrap, indices);
  }

  // Most steps emit nothing, and then should not even compute the value.
  template <class Op, class Set, class K, class V>
  SCFREE_DETAIL_INLINE static void emit(const Totals<Op, Set>& totals, const K& key,
                                        const V& value) {
    if (totals.active > 0) Vocabulary::emit(totals, key, value);
  }

  const Site* scfree_site;
};

}  // namespace scfree::detail
