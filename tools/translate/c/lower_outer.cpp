// What a loop names that is declared outside it: where its pointers point, and how long its arrays
// are.
#include <algorithm>

#include "c/lowerer.hpp"
#include "c/types.hpp"
#include "emit/printer.hpp"

namespace scfree::translate::c {
namespace {

std::string memory_text(std::string_view name, std::string_view first, std::string_view count) {
  return fmt::format("{{{}, {}, {}}}", string_literal(name), first, count);
}

std::string length_text(const Listing& listing) {
  // So that a product of ints does not overflow.
  return (listing.length->op.empty() ? "" : "1L * ") + listing.length_text;
}

const Syntax& without_casts(const Syntax& node) {
  return node.bare().kind == CXCursor_CStyleCastExpr ? without_casts(node.bare()[0]) : node.bare();
}

bool is_allocation(const Syntax& node) {
  const Entity* callee = callee_of(node);
  return callee != nullptr && callee->definition == nullptr &&
         (callee->name == "malloc" || callee->name == "calloc" || callee->name == "aligned_alloc");
}

/// A call between its use and the loop could change it.
bool is_stored_pointer(const Syntax& node) {
  return is_pointer(node.type) && node.entity != nullptr &&
         (!node.entity->is_variable() || node.entity->is_global());
}

}  // namespace

bool Lowerer::is_in_loops(const Syntax& node) const {
  return std::ranges::any_of(loops_, [&](const Syntax* loop) { return node.is_within(*loop); });
}

bool Lowerer::is_fixed(const Syntax& expression) const {
  return std::ranges::none_of(variables_in(expression), [&](const Entity* entity) {
    return (entity->is_parameter() && may_change(*entity, *mark_->function)) ||
           (entity->is_variable() && may_be_hidden(*entity, *mark_->function));
  });
}

bool Lowerer::is_settled(const Expr& value) const {
  return std::ranges::all_of(symbols_in(value),
                             [&](const Symbol* symbol) { return settled_.contains(symbol); });
}

Expr Lowerer::attempted(const std::function<Expr()>& lower) {
  const std::vector<const Entity*> callers = callers_;
  const Exits exits = exits_;
  try {
    Expr result;
    return block_of([&] { result = lower(); }).empty() ? result : nullptr;
  } catch (const Refusal&) {
    callers_ = callers;
    exits_ = exits;
    return nullptr;
  }
}

Expr Lowerer::settled(const std::function<Expr()>& lower) {
  const Expr result = attempted(lower);
  return result && is_settled(result) ? result : nullptr;
}

Place Lowerer::outer_place(const Entity& entity, CXType type) {
  const bool is_at_file_scope = clang_getCursorLinkage(entity.cursor) != CXLinkage_NoLinkage;
  Place place = local(&entity, entity.name, type);
  place.path = (is_at_file_scope ? "::" : "") + entity.name;
  Object& object = *place.object;
  object.is_outer = true;
  object.may_alias =
      entity.is_global() || std::ranges::any_of(entity.references, [&](const Syntax* reference) {
        return is_addressed(*reference) && !is_in_loops(*reference);
      });
  object.is_read_later =
      object.may_alias || std::ranges::any_of(loops_, [&](const Syntax* loop) {
        return names(*loop, &entity) && is_read_after(entity, *loop, *mark_->function);
      });
  place.is_parameter = entity.is_parameter();
  return place;
}

Expr Lowerer::outer_number(const Place& place) {
  const Object& object = *place.object;
  const Type type = *number_type(place.type);
  const Entity* entity = object.entity != nullptr && number_type(type_of(object.entity->cursor))
                             ? object.entity
                             : nullptr;
  if (entity != nullptr && entity->is_global() && clang_isConstQualifiedType(place.type) != 0 &&
      entity->definition != nullptr) {
    if (const Expr known = constant_of(entity->definition->cursor)) return known;
  }
  const Syntax* only = entity != nullptr ? only_value_of(*entity) : nullptr;
  if (only != nullptr && !is_in_loops(*only) && resolving_.insert(entity).second) {
    const Expr known = settled([&] { return converted(value(*only), place.type, only->origin); });
    resolving_.erase(entity);
    if (known && (known->op == Op::constant || !is_floating(type))) return known;
  }
  Variable* variable = symbols_->variable(name_at(place), type);
  variable->is_outer = true;
  variable->is_read_later = object.is_read_later;
  variable->may_alias = object.may_alias;
  // The loop may reach it only where its pointer is not null.
  const std::string& guard = object.guard;
  variable->value = guard.empty() ? place.path : fmt::format("({} ? {} : 0)", guard, place.path);
  variable->memory = memory_text(
      variable->name,
      guard.empty() ? "&" + place.path : fmt::format("{} ? &{} : nullptr", guard, place.path), "1");
  const Syntax& function = *mark_->function;
  if (entity != nullptr && !entity->is_global() && !may_change(*entity, function) &&
      !may_be_hidden(*entity, function) &&
      (entity->is_parameter() ||
       (entity->definition->parent->parent == &mark_->body() && !has_labels(function))))
    settled_.insert(variable);
  return read(variable);
}

Storage* Lowerer::outer_storage(const std::string& name, std::string memory, const Expr& bytes,
                                bool is_read_later, const Listing* listing) {
  Array* array = symbols_->array(name, Type::u8, bytes);
  array->is_outer = true;
  array->is_read_later = is_read_later;
  array->memory = std::move(memory);
  if (listing != nullptr && !listing->doubt().empty()) {
    array->doubtful_row_bytes = clang_Type_getSizeOf(pointee_of(listing->pointer->type));
    array->length_problem = listing->doubt();
  }
  return &storages_.emplace_back(Storage{name, bytes, array});
}

Expr Lowerer::presence_of(const std::string& name, const std::string& pointer) {
  Variable* present = symbols_->hidden("has_" + name, Type::i32);
  present->is_outer = true;
  present->value = pointer + " != nullptr";
  return read(present);
}

bool Lowerer::is_scratch(const Entity& variable) const {
  return std::ranges::any_of(loops_,
                             [&](const Syntax* loop) { return is_scratch_of(variable, *loop); });
}

Storage* Lowerer::outer_array(const Place& place, const Origin& origin) {
  const Entity* entity = place.object->entity;
  const long long size = clang_Type_getSizeOf(pointee_of(place.type));
  if (size <= 0 || place.type.kind == CXType_IncompleteArray) {
    if (const Listing* listing = listing_of(place)) return listed(*listing);
    refuse(origin,
           "the length of `{}` is unknown here; list it in the pragma, or make it a flat array",
           name_at(place));
  }
  Expr bytes = integer(clang_Type_getSizeOf(place.type), Type::i64);
  if (place.type.kind == CXType_VariableArray) {
    const Syntax* length =
        entity != nullptr && entity->definition != nullptr ? entity->definition->length : nullptr;
    bytes = length == nullptr ? nullptr : settled([&] {
      return binary(Op::multiply, convert(value(*length), Type::i64), integer(size));
    });
  }
  const std::string count = fmt::format("sizeof({0}) / sizeof(({0})[0])", place.path);
  const bool is_own = entity != nullptr && is_array(type_of(entity->cursor)) && is_scratch(*entity);
  return outer_storage(name_at(place), memory_text(name_at(place), place.path, count), bytes,
                       !is_own);
}

const Listing* Lowerer::listing_of(const Place& place) {
  for (const Listing& listing : mark_->arrays) {
    // Only a pointer of the same name can be it, and lowering another could lead back here.
    const Entity* last = listing.pointer->entity;
    if (last == nullptr || !place.path.ends_with(last->name)) continue;
    if (listing.pointer->kind == CXCursor_DeclRefExpr
            ? last == place.object->entity && name_at(place) == last->name
            : name_at(place) != last->name && this->place(*listing.pointer).path == place.path)
      return &listing;
  }
  return nullptr;
}

std::string Lowerer::record_of(const Listing& listing) {
  if (!listing.doubt().empty()) refuse(mark_->origin, "{}", listing.doubt());
  std::string name = fmt::format("scfree_array_{}", &listing - mark_->arrays.data());
  records_.insert(
      fmt::format("const scfree::translated::Memory {}{};", name,
                  memory_text(listing.pointer_text, listing.pointer_text, length_text(listing))));
  return name;
}

Storage* Lowerer::listed(const Listing& listing) {
  Storage*& storage = listed_[&listing];
  if (storage != nullptr) return storage;
  const std::string& name = listing.pointer_text;
  if (is_fixed(*listing.pointer) && is_fixed(*listing.length)) {
    Expr bytes = attempted([&] {
      return binary(Op::multiply, convert(value(*listing.length), Type::i64),
                    integer(clang_Type_getSizeOf(pointee_of(listing.pointer->type))));
    });
    if (has_node(bytes, [](const Node& node) { return node.op == Op::load; })) bytes = nullptr;
    storage =
        outer_storage(name, memory_text(name, name, length_text(listing)), bytes, true, &listing);
    storage->is_present = presence_of(name, name);
  } else {
    storage = outer_storage(name, record_of(listing), nullptr, true);
    storage->is_present = presence_of(name, storage->outer->memory + ".begin");
  }
  return storage;
}

Storage* Lowerer::allocation(const Entity& variable, const Syntax& call, CXType element) {
  const Expr bytes = settled([&] {
    const Expr last = convert(value(*call.children.back()), Type::i64);
    return callee_of(call)->name == "calloc"
               ? binary(Op::multiply, convert(value(call[1]), Type::i64), last)
               : last;
  });
  const long long size = clang_Type_getSizeOf(element);
  if (!bytes || size <= 0 || may_be_hidden(variable, *mark_->function)) return nullptr;
  const Expr count = exact_quotient(bytes, size);
  const std::string length = host_text(count ? count : binary(Op::divide, bytes, integer(size)));
  Storage* storage = outer_storage(variable.name, memory_text(variable.name, variable.name, length),
                                   bytes, !is_scratch(variable));
  storage->is_present = presence_of(variable.name, variable.name);
  return storage;
}

/// Where a pointer points, if that is the same throughout the function.
std::optional<Place> Lowerer::fixed_target(const Place& place) {
  const CXType element = pointee_of(place.type);
  const Entity* entity = place.object->entity;
  const bool is_variable = entity != nullptr && name_at(place) == entity->name;
  const Syntax& function = *mark_->function;
  if (const Listing* listing = listing_of(place)) {
    const bool stays = is_variable && entity->is_parameter() ? !may_change(*entity, function)
                                                             : is_fixed(*listing->pointer);
    return stays ? std::optional(listed(*listing)->start(element)) : std::nullopt;
  }
  const Syntax* only = is_variable ? only_value_of(*entity) : nullptr;
  if (only != nullptr && !is_in_loops(*only) && resolving_.insert(entity).second) {
    std::optional<Place> target;
    if (is_allocation(without_casts(*only))) {
      // An alias could still hold what an earlier run of the same assignment gave.
      const bool may_be_stale = resolving_.size() > 1 && only->parent != entity->definition &&
                                may_repeat(*only, function);
      if (Storage* storage =
              may_be_stale ? nullptr : allocation(*entity, without_casts(*only), element))
        target = storage->start(element);
    } else if (only->has(is_stored_pointer) || !settled([&] {
                 return (target = pointer(*only))->index ? target->index : integer(0);
               })) {
      target.reset();
    }
    resolving_.erase(entity);
    return target && is_same_type(target->type, element) ? target : std::nullopt;
  }
  if (is_variable &&
      (!(entity->is_parameter() || entity->is_global()) || may_change(*entity, function)))
    return std::nullopt;
  Place pointee = local(nullptr, name_at(place), element);
  pointee.path = "*" + place.path;
  pointee.object->guard =
      (place.object->guard.empty() ? "" : place.object->guard + " && ") + place.path;
  pointee.object->is_outer = pointee.object->may_alias = pointee.object->is_read_later = true;
  return pointee;
}

/// Adds C++ for the arrays of known length that `variable` may point into.
void Lowerer::find_roots(const Entity& variable, Entities& seen, std::vector<std::string>& roots) {
  if (!seen.insert(&variable).second) return;
  const CXType type = type_of(variable.cursor);
  const auto listing = std::ranges::find(mark_->arrays, &variable,
                                         [](const Listing& one) { return one.pointer->entity; });
  if (listing != mark_->arrays.end()) roots.push_back(record_of(*listing));
  if (!variable.is_variable() || !(is_pointer(type) || is_array(type))) return;
  const bool is_visible = variable.definition != nullptr && !is_in_loops(*variable.definition) &&
                          !may_be_hidden(variable, *mark_->function);
  if (is_visible && is_array(type) && !variable.is_parameter()) {
    roots.push_back(
        outer_array(outer_place(variable, type), variable.definition->origin)->outer->memory);
    return;
  }
  for (const Syntax* source : values_of(variable)) {
    const Syntax& call = without_casts(*source);
    if (is_allocation(call) && is_visible && only_value_of(variable) == source) {
      if (const Storage* storage = allocation(variable, call, pointee_of(type)))
        roots.push_back(storage->outer->memory);
    }
    source->for_each([&](const Syntax& node) {
      if (node.entity != nullptr && (is_pointer(node.type) || is_array(node.type)))
        find_roots(*node.entity, seen, roots);
    });
  }
}

// A pointer that moves is looked up at run time, among the arrays that it can have come from.
Pointer Lowerer::outer_pointer(const Place& place, const Origin& origin) {
  if (const std::optional<Place> target = fixed_target(place)) return {*target, true};
  std::vector<std::string> roots;
  Entities seen;
  if (const Listing* listing = listing_of(place))
    find_roots(*listing->pointer->entity, seen, roots);
  if (place.object->entity != nullptr) find_roots(*place.object->entity, seen, roots);
  const std::string name = name_at(place);
  const CXType element = pointee_of(place.type);
  if (roots.empty() || clang_Type_getSizeOf(element) <= 0) {
    refuse(origin,
           "`{}` has no known length; it must point into an array of the pragma, a local array, or "
           "memory from "
           "malloc whose size depends only on variables that never change",
           name);
  }
  const std::string around = fmt::format("scfree::translated::around({}, {}, {{{}}})",
                                         string_literal(name), place.path, fmt::join(roots, ", "));
  Storage* storage = outer_storage(name, around, nullptr, true);
  storage->is_present = presence_of(name, place.path);
  Variable* start = symbols_->hidden(name + "_at", Type::i64);
  start->is_outer = true;
  start->is_read_later = place.object->is_read_later;
  moving_[start] = place;
  const long long units = clang_Type_getSizeOf(element) / clang_Type_getAlignOf(element);
  start->value = around + (units == 1 ? ".start" : fmt::format(".start * {}", units));
  Place target = storage->start(element);
  target.index = read(start);
  return {target, true};
}

}  // namespace scfree::translate::c
