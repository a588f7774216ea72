// Prints an MMA's traits as a row of fixtures/sparse-and-scaled.tsv, without its name.
#define CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED
#include <cute/tensor.hpp>
#include <cute/atom/mma_atom.hpp>
#include <cute/arch/mma_sm90_gmma_sparse.hpp>
#include <cute/atom/mma_traits_sm90_gmma_sparse.hpp>
using namespace cute;

template <class T> constexpr int stored_bits = sizeof_bits_v<T>;
template <int S, class T> constexpr int stored_bits<sparse_elem<S, T>> = sizeof_bits_v<T>;
template <class T> constexpr int stands_for = 1;
template <int S, class T> constexpr int stands_for<sparse_elem<S, T>> = S;

#define FIELD(...) if constexpr (requires { print(__VA_ARGS__); }) print(__VA_ARGS__); else printf("-"); printf("\t")

template <class Op> void show() {
  // This runs the instruction's own checks of its shape and types.
  static_assert(sizeof(Op) > 0);
  using T = MMA_Traits<Op>;
  FIELD(typename T::Shape_MNK{});
  printf("%d,%d,%d\t", stored_bits<typename T::ValTypeA>, stored_bits<typename T::ValTypeB>,
         stored_bits<typename T::ValTypeC>);
  FIELD(typename T::ThrID{});
  FIELD(typename T::ALayout{});
  FIELD(typename T::BLayout{});
  FIELD(typename T::CLayout{});
  FIELD(typename T::ELayout{});
  FIELD(typename T::SFALayout{});
  FIELD(typename T::SFBLayout{});
  FIELD(stands_for<typename T::ValTypeA>);
  FIELD(stands_for<typename T::ValTypeE>);
  if constexpr (requires { T::SFVecSize; }) printf("%d\n", int(T::SFVecSize)); else printf("-\n");
}
