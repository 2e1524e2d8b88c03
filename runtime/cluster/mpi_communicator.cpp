// The only file that calls MPI.
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <vector>

#include <scfree/error.hpp>

#include "base/clock.hpp"
#include "cluster/communicator.hpp"
#include "cluster/launcher.hpp"

namespace scfree::detail {
namespace {

bool mpi_says(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

bool mpi_is_running() { return mpi_says(MPI_Initialized) && !mpi_says(MPI_Finalized); }

/// Calls `transfer(data, count)` on pieces that MPI's `int` can count.
template <class Byte, class Transfer>
void in_pieces(std::span<Byte> bytes, const Transfer& transfer) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 30;
  for (std::size_t done = 0; done < bytes.size(); done += piece_bytes) {
    transfer(bytes.data() + done, static_cast<int>(std::min(piece_bytes, bytes.size() - done)));
  }
}

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator(MPI_Comm communicator, bool owns_mpi) : owns_mpi_(owns_mpi) {
    MPI_Comm_dup(communicator, &communicator_);
    // After a failed message the ranks cannot agree on anything, so the job must end.
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
    MPI_Comm on_node = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &on_node);
    MPI_Allreduce(&rank_, &node_, 1, MPI_INT, MPI_MIN, on_node);
    MPI_Comm_free(&on_node);
  }
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override {
    if (!mpi_is_running()) return;
    MPI_Comm_free(&communicator_);
    if (owns_mpi_) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int node() const override { return node_; }
  bool owns_mpi() const override { return owns_mpi_ && mpi_is_running(); }
  bool admits_this_thread() const override {
    if (!mpi_is_running() || mpi_says(MPI_Is_thread_main)) return true;
    int level = 0;
    MPI_Query_thread(&level);
    return level >= MPI_THREAD_SERIALIZED;
  }

  void keep_greatest(std::span<Index> values) override {
    if (!mpi_is_running()) throw InputError("MPI was finalized while a runtime still needs it");
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                   MPI_MAX, communicator_, &request);
    // A rank that spins slows the one that it waits for, if they are threads of one core.
    constexpr double awake_seconds = 200e-6;
    int done = 0;
    for (Backoff backoff(awake_seconds); done == 0; backoff.wait())
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }

  void broadcast(int root, std::span<std::byte> bytes) override {
    in_pieces(bytes, [&](void* data, int count) {
      MPI_Bcast(data, count, MPI_BYTE, root, communicator_);
    });
  }

  void send(int to, std::span<const std::byte> bytes) override {
    in_pieces(bytes, [&](const void* data, int count) {
      MPI_Send(data, count, MPI_BYTE, to, 0, communicator_);
    });
  }

  void receive(int from, std::span<std::byte> bytes) override {
    in_pieces(bytes, [&](void* data, int count) {
      MPI_Recv(data, count, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE);
    });
  }

  void start_send(int to, std::span<const std::byte> bytes) override {
    in_pieces(bytes, [&](const void* data, int count) {
      MPI_Isend(data, count, MPI_BYTE, to, 0, communicator_, &requests_.emplace_back());
    });
  }

  void start_receive(int from, std::span<std::byte> bytes) override {
    in_pieces(bytes, [&](void* data, int count) {
      MPI_Irecv(data, count, MPI_BYTE, from, 0, communicator_, &requests_.emplace_back());
    });
  }

  bool delivered() override {
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) requests_.clear();
    return done != 0;
  }

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::vector<MPI_Request> requests_;
  bool owns_mpi_;
  int rank_ = 0;
  int size_ = 1;
  int node_ = 0;
};

std::unique_ptr<Communicator> open_world() {
  if (mpi_says(MPI_Finalized)) {
    throw InputError("MPI has been finalized; set Options::cluster to Cluster::alone()");
  }
  const bool owns_mpi = !mpi_says(MPI_Initialized);
  int provided = 0;
  if (owns_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  auto communicator = std::make_unique<MpiCommunicator>(MPI_COMM_WORLD, owns_mpi);
  if (const int launched = launched_ranks().value_or(0); launched > communicator->size()) {
    throw Error(
        fmt::format("the launcher started at least {} ranks, but MPI sees {}; use the mpirun of "
                    "the MPI that scfree "
                    "was built with",
                    launched, communicator->size()));
  }
  return communicator;
}

std::unique_ptr<Communicator> open_handle(int communicator) {
  if (!mpi_is_running()) throw InputError("initialize MPI before passing a communicator");
  MPI_Comm given = MPI_Comm_f2c(communicator);
  if (given == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  return std::make_unique<MpiCommunicator>(given, false);
}

std::unique_ptr<Communicator> open_communicator(std::optional<int> communicator) {
  return communicator ? open_handle(*communicator) : open_world();
}

}  // namespace

extern "C" {
SCFREE_API OpenCommunicator* scfree_open_communicator = open_communicator;
}

}  // namespace scfree::detail
