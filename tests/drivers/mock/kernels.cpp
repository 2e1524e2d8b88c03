// A compiler that may be wrong, and the limits and the speed of what it builds.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "drivers/mock/layer.hpp"

namespace scfree::mock {
namespace {

std::string corrupted(std::string source) {
  const char* given = std::getenv("MOCK_CORRUPT");
  if (given == nullptr) return source;
  const std::string_view rule = given;
  const std::string_view old_text = rule.substr(0, rule.find("=>"));
  const std::string_view new_text = rule.substr(old_text.size() + 2);
  for (std::size_t at = 0; (at = source.find(old_text, at)) != std::string::npos;
       at += new_text.size())
    source.replace(at, old_text.size(), new_text);
  return source;
}

/// The runtime gives one text, with its length.
cl_program CL_API_CALL create_program(cl_context context, cl_uint /*count*/, const char** texts,
                                      const std::size_t* lengths, cl_int* status) {
  const std::string source = corrupted({*texts, *lengths});
  const char* text = source.c_str();
  return driver().clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

/// The first line is a comment with the options.
void keep_source(cl_program program, const char* options, const std::filesystem::path& folder) {
  std::size_t size = 0;
  driver().clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  if (size <= 1) return;
  std::string source(size, '\0');
  driver().clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  source.pop_back();
  std::filesystem::create_directories(folder);
  std::ofstream(folder / (std::to_string(std::hash<std::string>()(source + options)) + ".cl"))
      << "// " << options << '\n'
      << source;
}

cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                                 void* data) {
  if (const char* folder = std::getenv("MOCK_SOURCES")) keep_source(program, options, folder);
  return driver().clBuildProgram(program, count, devices, options, notify, data);
}

cl_ulong local_bytes_of(cl_kernel kernel) {
  cl_ulong bytes = 0;
  driver().clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                    nullptr);
  return bytes;
}

std::size_t group_limit_of(cl_kernel kernel) {
  return local_bytes_of(kernel) > 4096 ? profile().heavy_group_items : profile().group_items;
}

cl_int CL_API_CALL get_group_info(cl_kernel kernel, cl_device_id device,
                                  cl_kernel_work_group_info name, std::size_t room, void* out,
                                  std::size_t* size_out) {
  const cl_int status =
      driver().clGetKernelWorkGroupInfo(kernel, device, name, room, out, size_out);
  if (status == CL_SUCCESS && name == CL_KERNEL_WORK_GROUP_SIZE && out != nullptr)
    *static_cast<std::size_t*>(out) = group_limit_of(kernel);
  return status;
}

void dawdle() {
  if (const char* delay = std::getenv("MOCK_DELAY"))
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(delay)));
}

cl_int CL_API_CALL copy_within(cl_command_queue queue, cl_mem from, cl_mem to,
                               std::size_t from_offset, std::size_t to_offset, std::size_t bytes,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  dawdle();
  return driver().clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, wait_count,
                                      waits, event);
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const std::size_t* offset, const std::size_t* items,
                          const std::size_t* group, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  if (group != nullptr && *group > group_limit_of(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
  if (local_bytes_of(kernel) > profile().local_bytes) return CL_OUT_OF_RESOURCES;
  dawdle();
  return driver().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group,
                                         wait_count, waits, event);
}

}  // namespace

void mock_kernels(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create_program;
  table.clBuildProgram = build_program;
  table.clGetKernelWorkGroupInfo = get_group_info;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueCopyBuffer = copy_within;
}

}  // namespace scfree::mock
