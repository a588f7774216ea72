// The tiles and copies of a small GEMM, as a kernel's header would declare them.
#pragma once
#include <cute/tensor.hpp>

using namespace cute;

template <int kTileM, int kTileK, class Element = half_t>
struct Traits {
  static constexpr int kVector = 16 / sizeof(Element);
  static constexpr int kThreadsPerRow = kTileK / kVector;
  static constexpr int kSwizzle = kTileK == 32 ? 2 : 3;

#if __CUDA_ARCH__ >= 800
  using Instruction = SM80_16x8x16_F32F16F16F32_TN;
#else
  using Instruction = SM75_16x8x8_F32F16F16F32_TN;
#endif
  using Mma = TiledMMA<MMA_Atom<Instruction>, Layout<Shape<_4, _1, _1>>, Tile<_64, _16, _16>>;

  using Atom = Layout<Shape<_8, Int<kTileK>>, Stride<Int<kTileK>, _1>>;
  using SmemA = decltype(tile_to_shape(composition(Swizzle<kSwizzle, 3, 3>{}, Atom{}),
                                       Shape<Int<kTileM>, Int<kTileK>>{}));
  using SmemC = Layout<Shape<Int<kTileM>, _64>, Stride<_64, _1>>;

  using Threads = Layout<Shape<Int<128 / kThreadsPerRow>, Int<kThreadsPerRow>>,
                         Stride<Int<kThreadsPerRow>, _1>>;
  using StoreA = decltype(make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, Element>{},
                                          Threads{}, Layout<Shape<_1, Int<kVector>>>{}));
  using LoadA = decltype(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, Element>{}, Mma{}));
  using StoreC = decltype(make_tiled_copy_C(Copy_Atom<UniversalCopy<uint32_t>, Element>{}, Mma{}));
};
