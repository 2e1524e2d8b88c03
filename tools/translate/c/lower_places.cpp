#include <algorithm>
#include <utility>

#include "c/lowerer.hpp"
#include "c/types.hpp"

namespace scfree::translate::c {

Place Lowerer::local(const Entity* entity, const std::string& name, CXType type) {
  return {.type = type, .object = &objects_.emplace_back(Object{entity, name}), .path = name};
}

Place Lowerer::place(const Syntax& wrapped) {
  const Syntax& node = wrapped.bare();
  if (clang_isVolatileQualifiedType(node.type) != 0) type_for(node.type, node.origin);
  if (node.kind == CXCursor_DeclRefExpr && node.entity->is_variable()) {
    if (!places_.contains(node.entity)) places_[node.entity] = outer_place(*node.entity, node.type);
    return places_.at(node.entity);
  }
  if (node.kind == CXCursor_MemberRefExpr && node.children.size() == 1)
    return member_of(is_record(node[0].type) ? place(node[0]) : pointer(node[0]),
                     node.entity->cursor, node.origin);
  if (node.kind == CXCursor_ArraySubscriptExpr) {
    const std::size_t base = number_type(node[0].type) ? 1 : 0;
    const Place first = pointer(node[base]);
    return advanced(first, value(node[1 - base]), node.origin);
  }
  if (node.op == "*" && node.kind == CXCursor_UnaryOperator) return pointer(node[0]);
  if (node.kind == CXCursor_CallExpr) return inline_call(node);
  Place result = local(nullptr, "value", node.type);
  result.is_parameter = node.kind == CXCursor_ConditionalOperator;
  if (node.kind == CXCursor_CompoundLiteralExpr) {
    initialize(result, node[0]);
  } else if (node.kind == CXCursor_ConditionalOperator) {
    const Expr condition = test(node[0]);
    Block yes = block_of([&] { initialize(result, node[1]); });
    add(branch(node.origin, condition, std::move(yes),
               block_of([&] { initialize(result, node[2]); })));
  } else {
    refuse(node.origin, "{} is outside the subset",
           node.kind == CXCursor_StringLiteral ? "a string" : "this kind of expression");
  }
  return result;
}

Place Lowerer::pointer(const Syntax& node) {
  if (is_null_constant(node)) return {};
  if (node.kind == CXCursor_ParenExpr) return pointer(node[0]);
  if (node.is_implicit_cast() || node.kind == CXCursor_CStyleCastExpr) {
    if (number_type(node[0].type))
      refuse(node.origin, "a number cannot be used as a pointer in the loop");
    Place target = pointer(node[0]);
    const CXType wanted = pointee_of(node.type);
    if (!target.is_null() && wanted.kind != CXType_Void && !is_same_type(wanted, target.type))
      refuse(node.origin, "this reads `{}` as `{}`, which is outside the subset",
             spelling_of(target.type), spelling_of(wanted));
    return target;
  }
  if (node.op == "&") return place(node[0]);
  if (is_modification(node)) return moved_pointer(node);
  if (node.op == "+" || node.op == "-") {
    const std::size_t base = number_type(node[0].type) ? 1 : 0;
    const Place first = pointer(node[base]);
    const Expr count = value(node[1 - base]);
    return advanced(first, node.op == "+" ? count : unary(Op::negate, convert(count, Type::i64)),
                    node.origin);
  }
  const Place holder = place(node);
  if (!holder.holds_pointer()) return first_element(holder, node.origin);
  const Pointer& held = pointer_at(holder, node.origin);
  if (!held.is_set && !held.may_be_null)
    refuse(node.origin, "the pointer `{}` is used before it is set", name_at(holder));
  return held.target;
}

Place Lowerer::moved_pointer(const Syntax& node) {
  const Place holder = place(node[0]);
  if (node.op == "=") {
    set_pointer(holder, pointer(node[1]), node.origin);
    return pointer_at(holder, node.origin).target;
  }
  Expr count = node.children.size() == 2 ? convert(value(node[1]), Type::i64) : integer(1);
  if (node.op.find('-') != std::string::npos) count = unary(Op::negate, count);
  Place old = pointer_at(holder, node.origin).target;
  const Place next = advanced(old, count, node.origin);
  if (node.op.starts_with('x')) old.index = saved(old.index, "old", node.origin);
  set_pointer(holder, next, node.origin);
  return old;
}

Place Lowerer::first_element(const Place& array, const Origin& origin) {
  Place first = array;
  first.type = pointee_of(array.type);
  first.is_in_array = true;
  if (array.is_null()) refuse(origin, "this pointer is null");
  if (array.storage != nullptr) return first;
  Storage*& storage = array.object->arrays[array.path];
  if (storage == nullptr && array.object->is_outer) storage = outer_array(array, origin);
  if (storage == nullptr) {
    const bool is_variable = array.type.kind == CXType_VariableArray;
    storage = &storages_.emplace_back(Storage{
        name_at(array),
        is_variable ? array.object->bytes : integer(clang_Type_getSizeOf(array.type), Type::i64)});
    if (!storage->bytes)
      refuse(origin, "write the length of `{}` in its declaration, not in a typedef",
             storage->name);
  }
  return storage->start(first.type);
}

Expr Lowerer::number_at(const Place& place, const Origin& origin) {
  if (place.is_null()) refuse(origin, "this pointer is null");
  const Type type = type_for(place.type, origin);
  if (Storage* storage = place.storage) {
    const Array*& array = storage->outer != nullptr ? storage->outer : storage->local[type];
    if (array == nullptr) array = symbols_->array(storage->name, type, storage->bytes);
    return load(array, place.index, type, place.member.value_or(""));
  }
  Expr& number = place.object->numbers[place.path];
  if (!number && place.object->is_outer) number = outer_number(place);
  if (!number)
    number = read(place.object->entity != nullptr ? symbols_->variable(name_at(place), type)
                                                  : symbols_->hidden(name_at(place), type));
  return number;
}

Pointer& Lowerer::pointer_at(const Place& place, const Origin& origin) {
  if (place.object == nullptr)
    refuse(origin,
           "a pointer that is stored in an array is outside the subset; pass one flat array");
  auto& pointers = place.object->pointers;
  if (!pointers.contains(place.path) && place.object->is_outer)
    pointers[place.path] = outer_pointer(place, origin);
  return pointers[place.path];
}

Expr Lowerer::is_present(const Syntax& node) {
  const Syntax& bare = node.bare();
  const Place target = pointer(node);
  const bool is_variable =
      is_pointer(bare.type) && (bare.entity != nullptr || bare.kind == CXCursor_CallExpr ||
                                bare.kind == CXCursor_ConditionalOperator);
  if (is_variable && (bare.entity == nullptr || pointer_at(place(bare), node.origin).may_be_null))
    refuse(node.origin,
           "a pointer that the loop sets to null cannot be tested; use an index or a flag");
  if (target.storage != nullptr && target.storage->is_present)
    return convert(target.storage->is_present, Type::truth);
  if (target.object != nullptr && target.object->is_outer && target.object->entity == nullptr)
    refuse(node.origin, "`{0}` may be null, so list it in the pragma, as arrays({0}[1])",
           target.object->name);
  return integer(target.is_null() ? 0 : 1, Type::truth);
}

// A pointer stays in one array, and its place there is an integer variable.
void Lowerer::set_pointer(const Place& variable, Place target, const Origin& origin) {
  Object* object = variable.object;
  if (object == nullptr) pointer_at(variable, origin);
  if (object->is_outer && object->may_alias)
    refuse(origin,
           "loop-carried dependence: the pointer `{}` changes here, and may be used after the loop",
           name_at(variable));
  Pointer& held = object->pointers[variable.path];
  const Entity* entity = object->entity;
  const bool is_final = entity != nullptr && !object->is_outer &&
                        !may_change(*entity, *entity->definition->outermost());
  if (target.is_null()) {
    if (object->is_outer)
      refuse(origin, "declare the pointer `{}` inside the loop", name_at(variable));
    (is_final ? held.is_set : held.may_be_null) = true;
    return;
  }
  if (!target.is_in_array) target.member.reset();
  const Expr index = target.index;
  if (!held.is_set) {
    held.is_set = true;
    held.target = target;
    if (target.storage == nullptr || (is_final && integer_in(index))) {
      if (object->is_outer)
        refuse(origin, "declare the pointer `{}` inside the loop", name_at(variable));
      return;
    }
    Variable* offset = symbols_->hidden(name_at(variable), is_final ? index->type : Type::i64);
    offset->is_outer = object->is_outer;
    offset->is_read_later = object->is_read_later;
    held.target.index = read(offset);
  }
  if (held.target.storage != target.storage || held.target.object != target.object ||
      held.target.path != target.path || held.target.member != target.member ||
      !is_same_type(held.target.type, target.type))
    refuse(origin,
           "`{}` points into different arrays at different times, which is outside the subset",
           name_at(variable));
  if (index) add(assign(origin, held.target.index, index));
}

void Lowerer::initialize(const Place& target, const Syntax& source) {
  const Origin& origin = source.origin;
  if (source.kind == CXCursor_InitListExpr) return initialize_from_list(target, source);
  if (target.holds_pointer()) return set_pointer(target, pointer(source), origin);
  if (!is_record(target.type) && !is_array(target.type)) {
    const Expr given = converted(value(source), target.type, origin);
    return add(assign(origin, number_at(target, origin), given));
  }
  if (!is_same_type(target.type, source.type) || is_array(target.type))
    refuse(origin, "give each inner array and struct of an initializer braces of its own");
  copy(target, place(source), origin);
}

void Lowerer::initialize_from_list(const Place& target, const Syntax& list) {
  const Origin& origin = list.origin;
  const std::vector<CXCursor> fields = fields_of(target.type);
  const auto parts = is_array(target.type)
                         ? static_cast<std::size_t>(clang_getArraySize(target.type))
                         : std::max<std::size_t>(fields.size(), 1);
  const auto is_designated = [](const Syntax* item) { return item->type.kind == CXType_Void; };
  const Expr only = list.children.size() == 1 && list[0].bare().kind == CXCursor_IntegerLiteral
                        ? constant_of(list[0].bare().cursor)
                        : nullptr;
  const bool is_zero = only && integer_in(only) == 0;
  if (is_zero || list.children.size() < parts || std::ranges::any_of(list.children, is_designated))
    copy(target, std::nullopt, origin);
  if (is_zero) return;
  std::size_t next = 0;
  for (const Syntax* item : list.children) {
    if (is_designated(item)) {
      const bool names_member = item->children.size() == 2 && (*item)[0].kind == CXCursor_MemberRef;
      next = std::ranges::find(fields, names_member ? name_of((*item)[0].cursor) : "", name_of) -
             fields.begin();
      if (!names_member)
        refuse(origin, "only a designator of one member, as `.x = 1`, is in the subset");
      item = item->children.back();
    }
    if (next >= parts)
      refuse(origin, "give each inner array and struct of an initializer braces of its own");
    const std::size_t part = next++;
    initialize(is_array(target.type)    ? advanced(first_element(target, origin),
                                                   integer(static_cast<std::int64_t>(part)), origin)
               : is_record(target.type) ? member_of(target, fields[part], origin)
                                        : target,
               *item);
  }
}

void Lowerer::copy(const Place& target, const std::optional<Place>& source, const Origin& origin) {
  if (is_pointer(target.type))
    return set_pointer(target, source ? pointer_at(*source, origin).target : Place{}, origin);
  if (is_array(target.type)) {
    const Place first = first_element(target, origin);
    return copy_elements(first,
                         source ? std::optional(first_element(*source, origin)) : std::nullopt,
                         integer(clang_getArraySize(target.type)), origin);
  }
  if (!is_record(target.type)) {
    const Expr given = source ? number_at(*source, origin) : integer(0);
    return add(assign(origin, number_at(target, origin), given));
  }
  // The first member that is stored could change an index.
  const auto held = [&](Place place) {
    const bool is_plain = !place.index || !has_node(place.index, [&](const Node& node) {
      return node.op == Op::load ||
             (target.object != nullptr &&
              std::ranges::any_of(target.object->numbers, [&](const auto& number) {
                return number.second->variable == node.variable;
              }));
    });
    if (!is_plain) place.index = saved(place.index, "index", origin);
    return place;
  };
  const Place to = held(target);
  const std::optional<Place> from = source ? std::optional(held(*source)) : std::nullopt;
  for (const CXCursor& field : fields_of(target.type))
    copy(member_of(to, field, origin),
         from ? std::optional(member_of(*from, field, origin)) : std::nullopt, origin);
}

void Lowerer::copy_elements(const Place& target, const std::optional<Place>& source,
                            const Expr& count, const Origin& origin) {
  const auto copy_one = [&](const Expr& index) {
    copy(advanced(target, index, origin),
         source ? std::optional(advanced(*source, index, origin)) : std::nullopt, origin);
  };
  if (integer_in(count) == 1) return copy_one(integer(0));
  const Variable* index = symbols_->hidden("item", Type::i32);
  add(count_up(origin, index, count, block_of([&] { copy_one(read(index)); })));
}

}  // namespace scfree::translate::c
