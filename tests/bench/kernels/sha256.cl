/* SHA-256's compression function (FIPS 180-4), on one 64-byte block for each thread. */
__constant uint constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#define RIGHT(x, count) ((x) >> (count) | (x) << (32 - (count)))
#define CHOOSE(mask, set, clear) ((clear) ^ ((mask) & ((set) ^ (clear))))

__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void sha256(__global const uint *restrict blocks, __global uint8 *restrict digests)
{
    const uint8 start = (uint8)(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19);
    size_t id = get_global_id(0);
    uint a = start.s0, b = start.s1, c = start.s2, d = start.s3;
    uint e = start.s4, f = start.s5, g = start.s6, h = start.s7;
    uint w[16];

#pragma unroll
    for (int i = 0; i < 16; i++)
        w[i] = blocks[id * 16 + i];
#pragma unroll
    for (int i = 0; i < 64; i++) {
        if (i >= 16) {
            uint far = w[(i + 1) % 16], near = w[(i + 14) % 16];
            w[i % 16] += (RIGHT(far, 7) ^ RIGHT(far, 18) ^ far >> 3) + w[(i + 9) % 16] +
                         (RIGHT(near, 17) ^ RIGHT(near, 19) ^ near >> 10);
        }
        uint t1 = w[i % 16] + constants[i] + h + CHOOSE(e, f, g) +
                  (RIGHT(e, 6) ^ RIGHT(e, 11) ^ RIGHT(e, 25));
        uint t2 = (RIGHT(a, 2) ^ RIGHT(a, 13) ^ RIGHT(a, 22)) + CHOOSE(a ^ b, c, b);
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    digests[id] = start + (uint8)(a, b, c, d, e, f, g, h);
}
