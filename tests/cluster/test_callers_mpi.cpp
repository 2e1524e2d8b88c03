// A program that owns MPI, on four ranks.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <scfree/mpi.hpp>
#include <scfree/scfree.hpp>

SCFREE_FUNCTION(add_indices, (Sum<long> sum), { emit(sum, 0, element); });

TEST_CASE("the library uses the caller's communicators, and leaves MPI to the caller") {
  using namespace scfree;
  REQUIRE(MPI_Init(nullptr, nullptr) == MPI_SUCCESS);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  CHECK_THROWS_AS(cluster_of(MPI_COMM_NULL), InputError);

  // A receive that is open during the loops must catch none of the library's messages.
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  {
    Runtime runtime({.device = Path::cpu, .cluster = cluster_of(half)});
    CHECK(runtime.cluster().size() == 2);
    const Index count = rank % 2 == 0 ? 1000 : 2000;
    Index sum = 0;
    reduce(runtime, add_indices, count, sum);
    CHECK(sum == count * (count - 1) / 2);
    CHECK(runtime.report().workers.at(0).elements == count / 2);
  }
  MPI_Send(&rank, 1, MPI_INT, 1 - rank / 2, 0, half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(received == (rank + 2) % 4);

  Runtime on_world({.device = Path::cpu});
  CHECK(on_world.cluster().size() == 4);
  MPI_Comm_free(&half);
  REQUIRE(MPI_Finalize() == MPI_SUCCESS);
  Index sum = 0;
  CHECK_THROWS_AS(reduce(on_world, add_indices, 10, sum), InputError);
}
