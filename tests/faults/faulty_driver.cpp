#include "faults/faulty_driver.hpp"

#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <limits>

namespace scfree::test {
namespace {

constexpr long never = std::numeric_limits<long>::max();

long from_environment(const char* name, long otherwise) noexcept {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtol(text, nullptr, 10) : otherwise;
}

std::atomic<long> calls = 0;
std::atomic<long> faulty_call = from_environment("FAULTY_CALL", never);
std::atomic<bool> fails_for_good = from_environment("FAULTY_FOR_GOOD", 0) != 0;
std::atomic<const char*> first_failed = nullptr;

bool fails(const char* name) {
  const long number = calls++;
  if (number == faulty_call) first_failed = name;
  return number == faulty_call || (fails_for_good && number > faulty_call);
}

template <class Function>
Function* next(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::nullptr_t no_object(cl_int* status) {
  if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

}  // namespace

void fail_call(long number, bool for_good) {
  calls = 0;
  fails_for_good = for_good;
  faulty_call = number;
}

const char* stop_failing() {
  faulty_call = never;
  return first_failed.exchange(nullptr);
}

}  // namespace scfree::test

using scfree::test::fails;
using scfree::test::next;
using scfree::test::no_object;

// NOLINTBEGIN(bugprone-macro-parentheses, readability-*): each replaces the function of its name.

/// A call that fails does nothing, and returns `failure`.
#define FAULTY(Result, name, failure, parameters, arguments) \
  Result name parameters {                                   \
    static auto* const real = next(&name, #name);            \
    return fails(#name) ? failure : real arguments;          \
  }

#define EVENTS cl_uint count, const cl_event *after, cl_event *event

FAULTY(cl_mem, clCreateBuffer, no_object(status),
       (cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status),
       (context, flags, bytes, host, status))
FAULTY(void*, clSVMAlloc, nullptr,
       (cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment),
       (context, flags, bytes, alignment))
FAULTY(cl_command_queue, clCreateCommandQueueWithProperties, no_object(status),
       (cl_context context, cl_device_id device, const cl_queue_properties* properties,
        cl_int* status),
       (context, device, properties, status))
FAULTY(cl_program, clCreateProgramWithSource, no_object(status),
       (cl_context context, cl_uint count, const char** texts, const size_t* lengths,
        cl_int* status),
       (context, count, texts, lengths, status))
FAULTY(cl_int, clBuildProgram, CL_BUILD_PROGRAM_FAILURE,
       (cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
        void(CL_CALLBACK* notify)(cl_program, void*), void* data),
       (program, count, devices, options, notify, data))
FAULTY(cl_kernel, clCreateKernel, no_object(status),
       (cl_program program, const char* name, cl_int* status), (program, name, status))
FAULTY(cl_int, clEnqueueWriteBuffer, CL_OUT_OF_RESOURCES,
       (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
        const void* host, EVENTS),
       (queue, buffer, blocks, offset, bytes, host, count, after, event))
FAULTY(cl_int, clEnqueueReadBuffer, CL_OUT_OF_RESOURCES,
       (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
        void* host, EVENTS),
       (queue, buffer, blocks, offset, bytes, host, count, after, event))
FAULTY(void*, clEnqueueMapBuffer, no_object(status),
       (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
        size_t bytes, EVENTS, cl_int* status),
       (queue, buffer, blocks, flags, offset, bytes, count, after, event, status))
FAULTY(cl_int, clEnqueueUnmapMemObject, CL_OUT_OF_RESOURCES,
       (cl_command_queue queue, cl_mem buffer, void* host, EVENTS),
       (queue, buffer, host, count, after, event))
FAULTY(cl_int, clEnqueueNDRangeKernel, CL_OUT_OF_RESOURCES,
       (cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offsets,
        const size_t* items, const size_t* group, EVENTS),
       (queue, kernel, axes, offsets, items, group, count, after, event))
FAULTY(cl_int, clFlush, CL_OUT_OF_RESOURCES, (cl_command_queue queue), (queue))

/// A kernel's arguments are set in runs, of which only the first counts.
cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  static auto* const real = next(&clSetKernelArg, __func__);
  thread_local cl_uint expected = std::numeric_limits<cl_uint>::max();
  const bool continues = position == expected;
  expected = position + 1;
  return !continues && fails(__func__) ? CL_OUT_OF_RESOURCES : real(kernel, position, bytes, value);
}

// A device that has failed runs nothing, so these still wait.

cl_int clFinish(cl_command_queue queue) {
  static auto* const real = next(&clFinish, __func__);
  const cl_int status = real(queue);
  return fails(__func__) ? CL_OUT_OF_RESOURCES : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  static auto* const real = next(&clWaitForEvents, __func__);
  const cl_int status = real(count, events);
  return fails(__func__) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

/// Of the polls of a command, only the last counts, and says that the command has failed.
cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t bytes, void* value, size_t* size) {
  static auto* const real = next(&clGetEventInfo, __func__);
  const cl_int status = real(event, name, bytes, value, size);
  if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS) return status;
  cl_int& progress = *static_cast<cl_int*>(value);
  if (progress == CL_COMPLETE && fails(__func__)) progress = CL_OUT_OF_RESOURCES;
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t bytes, void* value,
                       size_t* size) {
  static auto* const real = next(&clGetDeviceInfo, __func__);
  const cl_int status = real(device, name, bytes, value, size);
  if (name == CL_DEVICE_SINGLE_FP_CONFIG && value != nullptr &&
      std::getenv("FAULTY_DENORMALS") != nullptr)
    *static_cast<cl_device_fp_config*>(value) &= ~cl_device_fp_config{CL_FP_DENORM};
  return status;
}

// NOLINTEND(bugprone-macro-parentheses, readability-*)
