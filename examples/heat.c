/*
 * Heat spreads over a plate whose edges are held at 0. Each PE owns a band of rows, and sends its
 * first and last row to its neighbours with put-with-signal, so that no step needs a barrier.
 *
 *     cargo xtask run -np 4 examples/heat.c [STEPS]
 */
#include <math.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 32, COLUMNS = 256 };
static const double PI = 3.14159265358979323846;

/* This step's band and the next one's. Each has a border, of edge or of a neighbour's row. */
static double plate[2][ROWS + 2][COLUMNS + 2];

/* For each of the two, the last step whose row has come from the PE above and from the PE below. */
static uint64_t from_above[2], from_below[2];

int main(int argc, char **argv) {
    int steps = argc > 1 ? atoi(argv[1]) : 200;

    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();
    int has_above = me > 0, has_below = me < npes - 1;

    /* A product of sines keeps its shape and only fades, which gives an exact answer to check. */
    static double shape[ROWS + 2][COLUMNS + 2];
    double dy = PI / (ROWS * npes + 1), dx = PI / (COLUMNS + 1);
    for (int y = 1; y <= ROWS; y++)
        for (int x = 1; x <= COLUMNS; x++)
            plate[1][y][x] = shape[y][x] = sin((me * ROWS + y) * dy) * sin(x * dx);

    for (int step = 1; step <= steps; step++) {
        int turn = step % 2;
        double(*now)[COLUMNS + 2] = plate[turn], (*next)[COLUMNS + 2] = plate[!turn];

        /* A neighbour is at most one step ahead, so it never writes the border that we are reading. */
        if (has_above)
            shmem_put_signal(now[ROWS + 1], now[1], COLUMNS + 2, &from_below[turn], step, SHMEM_SIGNAL_SET, me - 1);
        if (has_below)
            shmem_put_signal(now[0], now[ROWS], COLUMNS + 2, &from_above[turn], step, SHMEM_SIGNAL_SET, me + 1);
        if (has_above) shmem_signal_wait_until(&from_above[turn], SHMEM_CMP_EQ, step);
        if (has_below) shmem_signal_wait_until(&from_below[turn], SHMEM_CMP_EQ, step);

        for (int y = 1; y <= ROWS; y++)
            for (int x = 1; x <= COLUMNS; x++)
                next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
    }

    static double error;
    double fade = pow((cos(dy) + cos(dx)) / 2, steps);
    for (int y = 1; y <= ROWS; y++)
        for (int x = 1; x <= COLUMNS; x++)
            error = fmax(error, fabs(plate[(steps + 1) % 2][y][x] - fade * shape[y][x]));
    shmem_max_reduce(SHMEM_TEAM_WORLD, &error, &error, 1);

    int correct = error < 1e-10;
    if (me == 0)
        printf("heat: %d x %d cells, %d steps, largest error %.1e: %s\n", ROWS * npes, COLUMNS, steps, error,
               correct ? "correct" : "WRONG");

    shmem_finalize();
    return !correct;
}
