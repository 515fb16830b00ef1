// Races between the threads of each PE, each with a repaired twin: threads NAME [fixed]. With no name it lists them.
// One thread gets a value and quiets, and another reads it.
#include <pthread.h>
#include <semaphore.h>
#include <shmem.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

static bool fixed;
static long remote, *local;
static thread_local volatile long sink;

static void get() { shmem_long_get_nbi(local, &remote, 1, 0), shmem_quiet(); }
static void use() { sink = *local; }

// Runs both at once.
[[maybe_unused]] static void both(std::function<void()> first, std::function<void()> second) {
    std::thread other(first);
    second();
    other.join();
}

static const std::map<std::string, void (*)()> cases = {
#ifndef _OPENMP
    {"join", [] {
        std::thread other(get);
        if (fixed) other.join();
        use();
        if (!fixed) other.join();
    }},
    {"mutex", [] {
        std::mutex mutexes[2];
        both([&] { std::lock_guard<std::mutex> held(mutexes[0]); get(); },
             [&] { std::lock_guard<std::mutex> held(mutexes[!fixed]); use(); });
    }},
    {"condition", [] {
        std::mutex mutex;
        std::condition_variable changed;
        bool done = false;
        both([&] {
            if (fixed) get();
            { std::lock_guard<std::mutex> held(mutex); done = true; }
            changed.notify_one();
            if (!fixed) get();
        }, [&] {
            std::unique_lock<std::mutex> held(mutex);
            changed.wait(held, [&] { return done; });
            use();
        });
    }},
    {"barrier", [] {
        pthread_barrier_t barrier;
        pthread_barrier_init(&barrier, nullptr, 2);
        both([&] { pthread_barrier_wait(&barrier), get(), pthread_barrier_wait(&barrier); },
             [&] { pthread_barrier_wait(&barrier); if (!fixed) use(); pthread_barrier_wait(&barrier), use(); });
    }},
    {"barrier_in_pairs", [] {
        pthread_barrier_t barrier;
        pthread_barrier_init(&barrier, nullptr, 2);
        auto meet = [&] { pthread_barrier_wait(&barrier); };
        for (int round = 0; round < 20; round++) both([&] { both(meet, meet); }, [&] { both(meet, meet); });
        both([&] { get(), meet(); }, [&] { if (!fixed) use(); meet(), use(); });
    }},
    {"semaphore", [] {
        sem_t done;
        sem_init(&done, 0, 0);
        both([&] { get(), sem_post(&done); }, [&] { if (fixed) sem_wait(&done); use(); });
    }},
    {"atomic", [] {
        std::atomic<bool> done(false);
        both([&] { get(), done = true; }, [&] { while (fixed && !done) std::this_thread::yield(); use(); });
    }},
    {"once", [] {
        std::once_flag once;
        both([&] { std::call_once(once, get); }, [&] { if (fixed) std::call_once(once, get); use(); });
    }},
    {"quiet_by_another", [] {
        std::thread([] { shmem_long_get_nbi(local, &remote, 1, 0); }).join();
        if (fixed) shmem_quiet();
        use();
        shmem_quiet();
    }},
    {"many", [] {
        for (int i = 0; i < 600; i++) std::thread([] { long own; shmem_long_get(&own, &remote, 1, 0), get(); }).join();
        shmem_long_get_nbi(local, &remote, 1, 0);
        if (fixed) shmem_quiet();
        use();
        shmem_quiet();
    }},
#else
    {"barrier", [] {
        #pragma omp parallel num_threads(2)
        {
            #pragma omp barrier
            #pragma omp master
            get();
            if (fixed) {
                #pragma omp barrier
            }
            use();
            #pragma omp barrier
        }
    }},
    {"regions", [] {
        for (int round = 0; round < 2; round++) {
            #pragma omp parallel for num_threads(2) schedule(static, 1)
            for (int i = 0; i < 2; i++)
                if (!fixed || i == round) i ? use() : get();
        }
        get();
    }},
    {"critical", [] {
        #pragma omp parallel for num_threads(2) schedule(static, 1)
        for (int i = 0; i < 2; i++) {
            if (i && !fixed) {
                use();
            } else {
                #pragma omp critical
                i ? use() : get();
            }
        }
    }},
    {"tasks", [] {
        #pragma omp parallel num_threads(2)
        #pragma omp single
        {
            std::atomic<bool> started(false);
            std::string copied = "a value that the task must copy";
            #pragma omp task shared(started) firstprivate(copied)
            if (started = true, copied.back() == 'y') get();
            while (!started) std::this_thread::yield();
            if (fixed) {
                #pragma omp taskwait
            }
            use();
            #pragma omp taskwait
            long sum = 0;
            #pragma omp taskloop reduction(+ : sum) num_tasks(4)
            for (int i = 0; i < 100; i++) sum += i + *local;
            if (sum != 4950) shmem_global_exit(2);
        }
    }},
#endif
};

int main(int argc, char **argv) {
    for (auto &entry : cases)
        if (argc == 1) std::printf("%s shmem_long_get_nbi writes it as its local buffer\n", entry.first.c_str());
    if (argc == 1) return 0;
    int provided;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    fixed = argc > 2, local = new long();
    cases.at(argv[1])();
    delete local;
    if (shmem_my_pe() == 0) std::puts("ran on");
    shmem_finalize();
}
