#include "matlab/schedule.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace scfree::translate::matlab {
namespace {

void add_needs(const Value& value, Handles& needs, std::set<const Step*>& seen) {
  if (const Small* small = value.small) {
    if (!small->view && small->handle != nullptr) needs.insert(small->handle);
    for (const Value& operand : small->operands) add_needs(operand, needs, seen);
  }
  const Step* step = value.tall.step;
  if (step == nullptr || !seen.insert(step).second) return;
  if (step->stored != nullptr) needs.insert(step->stored);
  for (const Value& operand : step->operands) add_needs(operand, needs, seen);
}

Handles needs_of(const Task& task) {
  Handles needs = task.awaited;
  std::set<const Step*> seen;
  for (const Value& operand : task.operands) add_needs(operand, needs, seen);
  add_needs(value_of(task.filter), needs, seen);
  return needs;
}

/// Worth keeping between passes: one number a row, which took a loop to find.
bool is_keepable(const Part& part) {
  return part.step->is_costly && part.step->shapes[part.result].is_scalar();
}

}  // namespace

Value value_of(const Part& part) {
  return {.shape = part.step != nullptr ? part.step->shapes[part.result] : Shape{}, .tall = part};
}

Handles needs_of(const Value& value) { return needs_of(Task{.purpose = {}, .operands = {value}}); }

bool varies_in(const Value& value, const Scope* loop) {
  return loop != nullptr && std::ranges::any_of(needs_of(value), [&](const Handle* handle) {
           return loop->contains(handle->scope);
         });
}

Handle* Schedule::handle(std::string type, std::string name) {
  return &handles_.emplace_back(Handle{.id = static_cast<int>(handles_.size()),
                                       .type = std::move(type),
                                       .name = std::move(name),
                                       .scope = scope});
}

void Schedule::line(std::string text, const std::vector<Handle*>& sets, bool is_removable) {
  const bool waits =
      scope->open != nullptr && std::ranges::any_of(handles_, [&](const Handle& one) {
        return one.awaits == scope->open && text.find(one.text()) != std::string::npos;
      });
  for (Handle* set : sets) set->awaits = waits ? scope->open : set->awaits;
  (waits ? scope->waiting : scope->lines)
      .push_back({std::move(text), is_removable ? sets.front() : nullptr});
}

Scope* Schedule::child(bool is_loop) {
  return &scopes_.emplace_back(Scope{.parent = scope, .is_loop = is_loop});
}

void Schedule::attach(Scope* block, std::string heading) {
  flush(*block->parent);
  block->parent->lines.push_back({.text = std::move(heading), .block = block});
  block->is_attached = true;
}

Scope* Schedule::block_for_jump(std::string jump, std::string heading) {
  Scope* block = child();
  block->jump = std::move(jump);
  attach(block, std::move(heading));
  return block;
}

void Schedule::label(const std::string& name) {
  keep_order();
  line(name + ":;");
}

bool Schedule::is_read(const Handle& handle) const {
  const auto reads = [&](const Line& one) {
    return one.only_sets != &handle && one.text.find(handle.text()) != std::string::npos;
  };
  return needed_.contains(&handle) || std::ranges::any_of(scopes_, [&](const Scope& block) {
           return std::ranges::any_of(block.lines, reads) ||
                  std::ranges::any_of(block.waiting, reads);
         });
}

void Schedule::flush(Scope& block) {
  if (block.open == nullptr) return;
  block.lines.push_back({.pass = std::exchange(block.open, nullptr)});
  std::ranges::move(std::exchange(block.waiting, {}), std::back_inserter(block.lines));
}

void Schedule::finish() {
  for (Scope& block : scopes_) flush(block);
}

Scope* Schedule::open_loop_around(Scope* block) const {
  while (block != nullptr && !block->is_loop) block = block->parent;
  return block != nullptr && !block->is_attached ? block : nullptr;
}

std::string Schedule::reduce(Task task) {
  const Handles needs = needs_of(task);
  Scope* home = scope;
  for (Scope* loop = open_loop_around(home); loop != nullptr && task.loop == nullptr;
       loop = open_loop_around(home)) {
    Handles inside;
    std::ranges::copy_if(needs, std::inserter(inside, inside.end()),
                         [&](const Handle* one) { return loop->contains(one->scope); });
    const bool needs_only_index = loop->index != nullptr &&
                                  inside == Handles{loop->index->handle} &&
                                  sizes_->is_firm(task.shape.count());
    if (!inside.empty() && !needs_only_index) break;
    task.loop = inside.empty() ? nullptr : loop;
    home = loop->parent;
  }
  Scope* const own = std::exchange(scope, home);
  Handle* totals = task.totals = handle("Value", "totals");
  scope = own;
  const std::string shape =
      fmt::format("{}, {}", sizes_->host(task.shape.rows), sizes_->host(task.shape.columns));
  const Scope* loop = task.loop;
  const std::string finish = task.finish;
  totals->awaits = place(std::move(task), home, needs);
  const std::string text =
      loop == nullptr ? totals->text()
                      : fmt::format("page({}, {}, {})", totals->text(), shape, loop->index->text);
  return finish.empty() ? text : fmt::format("{}({})", finish, text);
}

void Schedule::run(Task task, const std::vector<Handle*>& sets) {
  Handles needs = needs_of(task);
  needs.insert(sets.begin(), sets.end());
  const Pass* pass = place(std::move(task), scope, needs);
  for (Handle* set : sets) set->awaits = pass;
}

Handle* Schedule::store(const Value& value, int line) {
  const Step* step = value.tall.step;
  if (step->stored != nullptr) return step->stored;
  // A pass that has computed it can keep it too.
  const bool is_narrow = step->shapes[value.tall.result].is_scalar();
  if (computed.contains(step) && (is_narrow || computed.at(step) == scope->open))
    return kept(value, *computed.at(step));
  return kept(value, *place({line, {}, {value}}, scope, needs_of(value)));
}

Handle* Schedule::kept(const Value& value, Pass& pass) {
  const auto found = std::ranges::find_if(
      pass.stores, [&](const Pass::Store& one) { return one.value.tall == value.tall; });
  if (found != pass.stores.end()) return found->handle;
  Handle* array = handle("Rows", value.tall.name());
  array->scope = pass.scope;
  array->awaits = &pass;
  pass.stores.push_back({value, array});
  return array;
}

Pass* Schedule::place(Task task, Scope* block, const Handles& needs) {
  needed_.insert(needs.begin(), needs.end());
  Values inputs = task.operands;
  inputs.push_back(value_of(task.filter));
  std::set<const Step*> seen;
  if (const Scope* loop = open_loop_around(block)) {
    for (const Value& input : inputs) compute_invariants(input, loop, task.line, seen);
  }
  if (std::ranges::any_of(needs, [&](const Handle* one) { return one->awaits == block->open; }))
    flush(*block);
  if (block->open == nullptr) block->open = &passes_.emplace_back(Pass{block});
  seen.clear();
  for (const Value& input : inputs) visit(input, *block->open, task.loop, seen);
  block->open->tasks.push_back(std::move(task));
  return block->open;
}

/// What each iteration of `loop` would compute anew is computed before it.
void Schedule::compute_invariants(const Value& value, const Scope* loop, int line,
                                  std::set<const Step*>& seen) {
  const Step* step = value.tall.step;
  if (step == nullptr || !seen.insert(step).second) return;
  if (is_keepable(value.tall) && !varies_in(value, loop)) {
    if (!computed.contains(step)) place({line, {}, {value}}, loop->parent, needs_of(value));
    return;
  }
  for (const Value& operand : step->operands) compute_invariants(operand, loop, line, seen);
}

/// Notes what `pass` computes for `value`, and what it loads instead. It computes what varies in
/// `varying` for each iteration of that.
void Schedule::visit(const Value& value, Pass& pass, const Scope* varying,
                     std::set<const Step*>& seen) {
  const Step* step = value.tall.step;
  if (step == nullptr ||
      std::ranges::count(pass.loads, value.tall, [](const auto& load) { return load.first; }) > 0)
    return;
  if (!varies_in(value, varying)) {
    const auto earlier = computed.find(step);
    // A task that has left a loop runs before that loop's passes.
    const auto precedes = [&](const Pass& other) {
      for (const Scope* block = other.scope; block != nullptr && !block->contains(pass.scope);
           block = block->parent) {
        if (!block->is_attached) return false;
      }
      return true;
    };
    const bool is_known = earlier != computed.end() && precedes(*earlier->second);
    if (is_known && earlier->second != &pass && is_keepable(value.tall)) {
      pass.loads.emplace_back(value.tall, kept(value, *earlier->second));
      return;
    }
    if (!is_known) computed[step] = &pass;
  }
  if (!seen.insert(step).second) return;
  for (const Value& operand : step->operands) visit(operand, pass, varying, seen);
}

}  // namespace scfree::translate::matlab
