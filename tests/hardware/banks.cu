// Times shared-memory address patterns on an NVIDIA GPU and prints the cost of each in
// wavefronts. README.md has the method, its limits and the output format.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <vector>

constexpr int WARPS = 32, COUNT = 4096, RUNS = 4;  // COUNT: instructions that each warp issues
constexpr unsigned ROW = 128;     // one row of banks, in bytes
constexpr unsigned SPAN = 32768;  // every address is below this
constexpr unsigned ALL = ~0u;
constexpr double TOLERANCE = 0.2;

enum Id { LD1, LD2, LD4, LD8, LD16, ST1, ST2, ST4, ST8, ST16, LDM1, LDM2, LDM4, LDT1, LDT2, LDT4,
          STM1, STM2, STM4, CP4, CP8, CP16, CG16, LDB16, LDB8, STB };

struct Pattern {
    unsigned mask;         // the lanes that give an address
    unsigned address[32];  // in bytes; valid in every lane, as ldmatrix needs on sm_75
    unsigned pitch;        // cp.async: bytes between the global addresses of adjacent lanes
};

// %0 to %3 hold the data, %4 is the shared address and %6 the global one; p is the lane's mask bit.
#define EMIT(id, text)                                                             \
    if constexpr (I == id) {                                                       \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %5, 0; " text "; }"           \
                     : "+r"(v[0]), "+r"(v[1]), "+r"(v[2]), "+r"(v[3])              \
                     : "r"(address), "r"(active), "l"(source) : "memory");         \
        return true;                                                               \
    }

// Issues one instruction, or returns false if the target does not have it.
template <Id I>
__device__ __forceinline__ bool issue(unsigned* v, unsigned address, unsigned active, size_t source) {
    EMIT(LD1, "@p ld.volatile.shared.u8 %0, [%4]")
    EMIT(LD2, "@p ld.volatile.shared.u16 %0, [%4]")
    EMIT(LD4, "@p ld.volatile.shared.u32 %0, [%4]")
    EMIT(LD8, "@p ld.volatile.shared.v2.u32 {%0,%1}, [%4]")
    EMIT(LD16, "@p ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4]")
    EMIT(ST1, "@p st.volatile.shared.u8 [%4], %0")
    EMIT(ST2, "@p st.volatile.shared.u16 [%4], %0")
    EMIT(ST4, "@p st.volatile.shared.u32 [%4], %0")
    EMIT(ST8, "@p st.volatile.shared.v2.u32 [%4], {%0,%1}")
    EMIT(ST16, "@p st.volatile.shared.v4.u32 [%4], {%0,%1,%2,%3}")
#if __CUDA_ARCH__ >= 750  // the whole warp must execute a matrix instruction, so no predicate
    EMIT(LDM1, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%4]")
    EMIT(LDM2, "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%4]")
    EMIT(LDM4, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4]")
    EMIT(LDT1, "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%4]")
    EMIT(LDT2, "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%4]")
    EMIT(LDT4, "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4]")
#endif
#if __CUDA_ARCH__ >= 800
    EMIT(CP4, "@p cp.async.ca.shared.global [%4], [%6], 4")
    EMIT(CP8, "@p cp.async.ca.shared.global [%4], [%6], 8")
    EMIT(CP16, "@p cp.async.ca.shared.global [%4], [%6], 16")
    EMIT(CG16, "@p cp.async.cg.shared.global [%4], [%6], 16")
#endif
#if __CUDA_ARCH__ >= 900
    EMIT(STM1, "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%4], {%0}")
    EMIT(STM2, "stmatrix.sync.aligned.m8n8.x2.shared.b16 [%4], {%0,%1}")
    EMIT(STM4, "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%4], {%0,%1,%2,%3}")
#endif
#if defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM120_ALL)
    EMIT(LDB16, "ldmatrix.sync.aligned.m16n16.x2.trans.shared.b8 {%0,%1,%2,%3}, [%4]")
    EMIT(LDB8, "ldmatrix.sync.aligned.m8n16.x4.shared.b8x16.b4x16_p64 {%0,%1,%2,%3}, [%4]")
    EMIT(STB, "stmatrix.sync.aligned.m16n8.x4.trans.shared.b8 [%4], {%0,%1,%2,%3}")
#endif
    return false;
}

__device__ __align__(128) unsigned char input[SPAN];
__device__ unsigned sink[32 * WARPS];
__device__ long long elapsed;

// LOADED counts the registers that the instruction fills. `zero` is 0, which the compiler cannot know.
template <Id I, int LOADED = 0>
__global__ void __launch_bounds__(32 * WARPS, 1) timed(const Pattern pattern, unsigned zero) {
    // Loads in flight need registers; the rest can run longer, which dilutes the loop's own cost.
    constexpr int UNROLL = LOADED ? 8 : 64;
    __shared__ __align__(128) unsigned char tile[SPAN + UNROLL * ROW];
    const unsigned lane = threadIdx.x % 32, active = (pattern.mask >> lane) & 1;
    unsigned address = unsigned(__cvta_generic_to_shared(tile)) + pattern.address[lane];
    const size_t source = __cvta_generic_to_global(input) + lane * pattern.pitch;
    unsigned v[UNROLL][4] = {}, sum = 0;
    // Stored data must not be constant, or it is rebuilt inside the loop.
    for (int r = 0; r < 4; ++r) v[0][r] = lane + r * zero;
    bool issued = false;
    __syncthreads();
    const long long start = clock64();
#pragma unroll 1
    for (int trip = 0; trip < COUNT / UNROLL; ++trip) {
        // Only ld and st can be volatile. The others survive because no two addresses are provably
        // equal and every result is used. A shift by whole rows leaves the banks as they were.
#pragma unroll
        for (int k = 0; k < UNROLL; ++k)
            issued = issue<I>(v[LOADED ? k : 0], address + k * ROW, active, source);
#pragma unroll
        for (int k = 0; k < UNROLL; ++k)
            for (int r = 0; r < LOADED; ++r) sum ^= v[k][r];
        address += zero;
    }
#if __CUDA_ARCH__ >= 800
    if constexpr (I >= CP4 && I <= CG16) asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    sink[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x == 0) elapsed = issued ? clock64() - start : 0;
}

struct Op {
    std::string name, column;
    unsigned bytes, rows;  // rows: the lanes that address a matrix instruction, 0 for the others
    void (*kernel)(Pattern, unsigned);
    bool modelled = true;
};

const std::vector<Op> OPS = {  // in the order of Id
    {"ld1", "load", 1, 0, timed<LD1, 1>},    {"ld2", "load", 2, 0, timed<LD2, 1>},
    {"ld4", "load", 4, 0, timed<LD4, 1>},    {"ld8", "load", 8, 0, timed<LD8, 2>},
    {"ld16", "load", 16, 0, timed<LD16, 4>}, {"st1", "store", 1, 0, timed<ST1>},
    {"st2", "store", 2, 0, timed<ST2>},      {"st4", "store", 4, 0, timed<ST4>},
    {"st8", "store", 8, 0, timed<ST8>},      {"st16", "store", 16, 0, timed<ST16>},
    {"ldmatrix.x1", "ldmatrix", 16, 8, timed<LDM1, 1>},
    {"ldmatrix.x2", "ldmatrix", 16, 16, timed<LDM2, 2>},
    {"ldmatrix.x4", "ldmatrix", 16, 32, timed<LDM4, 4>},
    {"ldmatrix.x1.trans", "ldmatrix.trans", 16, 8, timed<LDT1, 1>},
    {"ldmatrix.x2.trans", "ldmatrix.trans", 16, 16, timed<LDT2, 2>},
    {"ldmatrix.x4.trans", "ldmatrix.trans", 16, 32, timed<LDT4, 4>},
    {"stmatrix.x1", "stmatrix", 16, 8, timed<STM1>},
    {"stmatrix.x2", "stmatrix", 16, 16, timed<STM2>},
    {"stmatrix.x4", "stmatrix", 16, 32, timed<STM4>},
    {"cp4", "cp.async", 4, 0, timed<CP4>},    {"cp8", "cp.async", 8, 0, timed<CP8>},
    {"cp16", "cp.async", 16, 0, timed<CP16>},
    {"cp16.cg", "cp.async", 16, 0, timed<CG16>, false},  // bypasses L1, so this times L2 as well
    {"ldmatrix.m16n16.x2", "ldmatrix.trans", 16, 32, timed<LDB16, 4>, false},
    {"ldmatrix.m8n16.x4", "ldmatrix", 16, 32, timed<LDB8, 4>, false},
    {"stmatrix.m16n8.x4", "stmatrix", 16, 32, timed<STB>, false},
};

void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "banks: %s\n", cudaGetErrorString(error));
    std::exit(1);
}

// `slot` gives each lane's position in units of the access width, which keeps it aligned.
template <class F>
Pattern make(const Op& op, F slot, unsigned mask = ALL) {
    Pattern pattern{op.rows ? ALL >> (32 - op.rows) : mask, {}, op.bytes};
    for (unsigned l = 0; l < 32; ++l) pattern.address[l] = slot(l) * op.bytes % SPAN;
    return pattern;
}

Pattern strided(const Op& op, unsigned stride, unsigned mask = ALL) {
    return make(op, [=](unsigned l) { return l * stride; }, mask);
}

// Cycles per warp instruction, or 0 if this build lacks it. Noise only adds, so take the fastest run.
double cycles(const Op& op, Pattern pattern) {
    unsigned zero = 0;
    void* arguments[] = {&pattern, &zero};
    long long runs[RUNS] = {};
    for (long long& run : runs) {
        check(cudaLaunchKernel(op.kernel, dim3(1), dim3(32 * WARPS), arguments));
        check(cudaMemcpyFromSymbol(&run, elapsed, sizeof run));
    }
    return double(*std::min_element(runs, runs + RUNS)) / (WARPS * COUNT);
}

// `unit` is the cycles in a wavefront; `least` is what the instruction costs on its cheapest pattern.
void record(const Op& op, const std::string& name, const Pattern& pattern, int sm, double unit, double least) {
    std::string lanes, addresses;
    std::set<unsigned> words;
    for (unsigned l = 0; l < 32; ++l) {
        if (!((pattern.mask >> l) & 1)) continue;
        const char* comma = lanes.empty() ? "" : ",";
        lanes += comma + std::to_string(l);
        addresses += comma + std::to_string(pattern.address[l]);
        for (unsigned b = 0; b < op.bytes; b += 4) words.insert((pattern.address[l] + b) / 4);
    }
    const double cost = cycles(op, pattern) / unit;
    const long total = std::lround(cost), needed = long(words.size() + 31) / 32;
    const char* note = "";
    if (!op.modelled || pattern.pitch != op.bytes) note = "# no rule: ";
    else if (total < 1 || std::fabs(cost - total) > TOLERANCE) note = "# not an integer: ";
    // The instruction cannot go faster than this, so fewer wavefronts would have looked the same.
    else if (cost < least + TOLERANCE && total > needed) note = "# at most: ";
    std::printf("%s%s/%s\tsm_%d\tshared\t%s\t%u\t%s\t%s\t%ld\t%.3f\n", note, op.name.c_str(), name.c_str(),
                sm, op.column.c_str(), op.bytes, lanes.c_str(), addresses.c_str(), total, cost);
}

template <class Run>
void patterns(const Op& op, Run run) {
    using std::to_string;
    const unsigned row = ROW / op.bytes;  // slots in a row of banks
    const bool copy = op.column == "cp.async";
    for (unsigned s : std::set<unsigned>{0, 1, 2, 3, 4, row / 2, row, row + 1})
        if (s || !copy) run("stride-" + to_string(s), strided(op, s));
    run("swizzled", make(op, [=](unsigned l) { return l * row + ((l ^ (l / 8)) % row); }));
    if (copy) {
        for (unsigned pitch : {2 * op.bytes, ROW, ROW + op.bytes, 4 * ROW}) {
            Pattern pattern = strided(op, 1);
            pattern.pitch = pitch;
            run("global-pitch-" + to_string(pitch), pattern);
        }
    } else if (op.bytes >= 8) {
        // Lanes that share an address: pairing for loads and stores, repeated rows for matrices.
        auto share = [&](const std::string& name, auto group) {
            run(name, make(op, group));
            // Each run of 8 lanes conflicts in banks of its own, so merging phases halves a large cost.
            run(name + "-deep", make(op, [=](unsigned l) { return group(l) * row + group(l) / 4; }));
        };
        auto xor1 = [](unsigned l) { return l / 2; };
        auto xor2 = [](unsigned l) { return l / 4 * 2 + l % 2; };
        share("xor1", xor1);
        share("xor2", xor2);
        share("xor3", [](unsigned l) { return l / 4 * 2 + (l ^ (l / 2)) % 2; });
        share("xor4", [](unsigned l) { return l / 8 * 4 + l % 4; });
        share("xor16", [](unsigned l) { return l % 16; });
        share("xor1-then-xor2", [=](unsigned l) { return l < 16 ? xor1(l) : xor2(l); });
        share("xor1-but-one", [](unsigned l) { return l < 31 ? l / 2 : 16; });
    }
    if (!op.rows && op.bytes >= 4)
        for (unsigned mask : {0x1u, 0x8001u, 0xffu, 0xffffu, 0x00ff00ffu, 0x55555555u, 0x33333333u}) {
            char name[32];
            std::snprintf(name, sizeof name, "mask-%08x", mask);
            run(name, strided(op, 1, mask));
            run(name + std::string("-deep"), make(op, [=](unsigned l) { return l * row + l / 8; }, mask));
        }
    // The standard fixes mt19937's output but not its distributions, so use plain remainders.
    std::mt19937 random(unsigned(&op - OPS.data()));
    for (unsigned i = 0; i < 12; ++i) {
        unsigned slots[32], mask = i % 4 == 3 ? unsigned(random()) | 1 : ALL;
        // Crowded, spread out, then confined to two groups of banks.
        const unsigned range = i < 4 ? std::max(2 * row, 64u) : 64 * row, step = i < 8 ? 1 : row / 2;
        for (unsigned l = 0; l < 32; ++l) {
            do slots[l] = unsigned(random() % range) / step * step;
            while (copy && std::count(slots, slots + l, slots[l]));  // keep one copy's lanes apart
        }
        const unsigned partner = copy ? 0 : i % 3;  // 1 or 2 makes a load paired
        run("random-" + to_string(i), make(op, [&](unsigned l) { return slots[l & ~partner]; }, mask));
    }
}

int main() {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, 0));
    const int sm = card.major * 10 + card.minor;
    // An n-way conflict of 4-byte loads takes n wavefronts. 32 sets the scale, and 8 tests it.
    auto ways = [](unsigned n) { return cycles(OPS[LD4], strided(OPS[LD4], n)); };
    const double unit = ways(32) / 32, one = ways(1) / unit, eight = ways(8) / unit;
    if (!(std::fabs(eight - 8) <= TOLERANCE)) {
        std::fprintf(stderr, "banks: an 8-way conflict measured %.3f; is the GPU idle?\n", eight);
        return 1;
    }
    std::printf("# %s\n# compute capability %d.%d\n", card.name, card.major, card.minor);
    std::printf("# method: clock64 over %d warps of %d instructions, fastest of %d runs\n", WARPS, COUNT, RUNS);
    std::printf("# %.3f cycles a wavefront; conflict-free measured %.3f, 8-way %.3f\n", unit, one, eight);
    for (const Op& op : OPS) {
        const double single = cycles(op, strided(op, 1, 1)) / unit;
        if (single == 0) {
            std::printf("# %s: not in this build\n", op.name.c_str());
            continue;
        }
        // A matrix instruction cannot run with one lane, so it borrows the plain load's limit.
        const double least = op.rows ? one : single;
        patterns(op, [&](const std::string& name, const Pattern& p) { record(op, name, p, sm, unit, least); });
    }
}
