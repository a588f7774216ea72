// The accumulator of a Blackwell GEMM, and two ways to store 64 columns of it as half_t.
using namespace cute;

auto mma = make_tiled_mma(SM100_MMA_F16BF16_SS<half_t, half_t, float, 128, 256, UMMA::Major::K, UMMA::Major::K>{});
Tensor acc = partition_fragment_C(mma, Shape<_128, _256>{});
Tensor part = flat_divide(acc(make_coord(_, _), 0, 0), Shape<_128, _64>{})(_, _, 0, 0);

auto by_rows = make_tmem_copy(SM100_TMEM_LOAD_32dp32b64x{}, part);

auto by_pairs = make_tmem_copy(SM100_TMEM_LOAD_16dp256b8x{}, part);
auto by_matrices = make_tiled_copy_D(Copy_Atom<SM90_U32x4_STSM_N, half_t>{}, by_pairs);
