#include <fmt/core.h>

#include <exception>
#include <utility>

#include <scfree/batch.hpp>

#include "patterns/batch/dispatcher.hpp"

namespace scfree {

void detail::UntypedKind::submit(std::unique_ptr<Task> task) const {
  const std::shared_ptr<Dispatcher> dispatcher = dispatcher_.lock();
  if (!dispatcher) throw InputError("this kind of task belongs to a batcher that is gone");
  kind_->check_tables(*task);
  task->kind = kind_.get();
  dispatcher->submit_queue().submit(std::move(task));
}

Batcher::Batcher(Runtime& runtime, const BatchOptions& options)
    : dispatcher_(detail::make_process_local<detail::Dispatcher>(
          detail::RuntimeAccess::context(runtime), options)),
      exceptions_at_first_(std::uncaught_exceptions()) {}

Batcher::~Batcher() {
  if (dispatcher_->is_inherited()) return;
  detail::SubmitQueue& submit_queue = dispatcher_->submit_queue();
  const bool unwinding = std::uncaught_exceptions() > exceptions_at_first_;
  const bool known = unwinding || submit_queue.failure_seen();
  const auto note = [&](const char* cause) {
    if (known) return;
    dispatcher_->context().profiler.note(
        fmt::format("a batcher that nobody waited for has failed: {}", cause));
  };
  try {
    if (unwinding)
      submit_queue.fail(std::make_exception_ptr(Error("the batcher's scope was left")));
    submit_queue.wait();
  } catch (const std::exception& error) {
    note(error.what());
  } catch (...) {
    note("an exception of unknown type");
  }
}

void Batcher::submit_plain(std::unique_ptr<detail::Task> task) {
  task->kind = &dispatcher_->plain_kind();
  dispatcher_->submit_queue().submit(std::move(task));
}

void Batcher::wait() { dispatcher_->submit_queue().wait(); }

detail::UntypedKind Batcher::add_kind(const detail::TaskFunction& function) {
  return {dispatcher_, dispatcher_->add_kind(function)};
}

}  // namespace scfree
