#include "matlab/liveness.hpp"

#include <algorithm>

namespace scfree::translate::matlab {
namespace {

void add_names(const Term& term, NameSet& names) {
  for_each_term(term, [&](const Term& part) {
    if (part.has_name()) names.insert(part.name);
  });
}

/// What is live where each kind of jump lands.
struct Landings {
  NameSet on_break;
  NameSet on_continue;
  NameSet on_return;
};

NameSet live_before(Commands& commands, NameSet live, const Landings& landings);

// The test of whether to go on comes at the end of the body, and once before the loop.
NameSet live_before_loop(Command& loop, const Landings& outer) {
  NameSet next = loop.live_after;
  if (loop.kind == Command::Kind::while_loop) add_names(loop.value, next);
  for (bool has_grown = true; has_grown;) {
    next.insert(loop.live_at_head.begin(), loop.live_at_head.end());
    NameSet head = live_before(loop.body, next, {loop.live_after, next, outer.on_return});
    if (!loop.targets.empty()) head.erase(loop.targets[0].name);
    has_grown = !std::ranges::includes(next, head);
    loop.live_at_head = std::move(head);
  }
  return next;
}

NameSet live_before(Commands& commands, NameSet live, const Landings& landings) {
  for (std::size_t i = commands.size(); i-- > 0;) {
    Command& command = commands[i];
    command.live_after = live;
    if (command.kind == Command::Kind::break_loop) live = landings.on_break;
    if (command.kind == Command::Kind::continue_loop) live = landings.on_continue;
    if (command.kind == Command::Kind::return_now) live = landings.on_return;
    if (command.kind == Command::Kind::branch) {
      NameSet otherwise = live_before(command.otherwise, live, landings);
      live = live_before(command.body, live, landings);
      live.merge(otherwise);
    }
    if (command.is_loop()) live = live_before_loop(command, landings);
    for (const Term& target : command.targets) {
      if (command.kind == Command::Kind::assign && target.kind == Term::Kind::name)
        live.erase(target.name);
    }
    for (const Term& target : command.targets) {
      if (target.kind == Term::Kind::apply) add_names(target, live);
    }
    add_names(command.value, live);
  }
  return live;
}

}  // namespace

void find_live_variables(Function& function) {
  const NameSet results(function.results.begin(), function.results.end());
  live_before(function.body, results, {{}, {}, results});
}

void for_each_command(const Commands& commands, const std::function<void(const Command&)>& visit) {
  for (const Command& command : commands) {
    visit(command);
    for_each_command(command.body, visit);
    for_each_command(command.otherwise, visit);
  }
}

void for_each_term(const Term& term, const std::function<void(const Term&)>& visit) {
  visit(term);
  for (const Term& operand : term.operands) for_each_term(operand, visit);
}

void for_each_term(const Commands& commands, const std::function<void(const Term&)>& visit) {
  for_each_command(commands, [&](const Command& command) {
    for (const Term& target : command.targets) for_each_term(target, visit);
    for_each_term(command.value, visit);
  });
}

std::multiset<std::string> names_assigned(const Commands& commands) {
  std::multiset<std::string> names;
  for_each_command(commands, [&](const Command& command) {
    for (const Term& target : command.targets) {
      if (target.has_name()) names.insert(target.name);
    }
  });
  return names;
}

bool assigns_whole(const Commands& commands, const std::string& name) {
  bool found = false;
  for_each_command(commands, [&](const Command& command) {
    for (const Term& target : command.targets) found = found || target.is(Term::Kind::name, name);
  });
  return found;
}

int count_uses(const Commands& commands, const std::string& name) {
  int count = 0;
  for_each_term(commands,
                [&](const Term& term) { count += term.has_name() && term.name == name ? 1 : 0; });
  for_each_command(commands, [&](const Command& command) {
    for (const Term& target : command.targets) count -= target.is(Term::Kind::name, name) ? 1 : 0;
  });
  return count;
}

bool has_jump(const Commands& body, bool is_own_level) {
  return std::ranges::any_of(body, [&](const Command& command) {
    const bool is_short =
        command.kind == Command::Kind::break_loop || command.kind == Command::Kind::continue_loop;
    return command.kind == Command::Kind::return_now || (is_short && is_own_level) ||
           has_jump(command.body, is_own_level && !command.is_loop()) ||
           has_jump(command.otherwise, is_own_level);
  });
}

}  // namespace scfree::translate::matlab
