// The `peers` scene on DetourCrowd: separation only, with no obstacle avoidance and no path optimisation.
// Usage: detour_crowd COUNT. Prints one line of JSON.

#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr float kDensity = 1.2f;
constexpr int kTicks = 60;

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "detour_crowd: could not %s\n", what);
        std::exit(1);
    }
}

// One square polygon, which is the cheapest level there is for Detour.
void build_floor(dtNavMesh &mesh, float half) {
    const unsigned short side = static_cast<unsigned short>(std::ceil(2 * half));
    const unsigned short corners[] = {0, 0, 0, 0, 0, side, side, 0, side, side, 0, 0};
    const unsigned short polygon[] = {0, 1, 2, 3, 0xffff, 0xffff, 0xffff, 0xffff};
    const unsigned short flags = 1;
    const unsigned char area = 0;
    dtNavMeshCreateParams params{};
    params.verts = corners;
    params.vertCount = 4;
    params.polys = polygon;
    params.polyFlags = &flags;
    params.polyAreas = &area;
    params.polyCount = 1;
    params.nvp = 4;
    params.bmin[0] = params.bmin[2] = -half;
    params.bmax[0] = params.bmax[2] = side - half;
    params.bmax[1] = 1;
    params.walkableHeight = 1.8f;
    params.walkableRadius = 0.4f;
    params.walkableClimb = 0.5f;
    params.cs = params.ch = 1;
    params.buildBvTree = true;
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&params, &data, &size), "build the floor");
    require(dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA)), "load the floor");
}

double mean_distance(dtCrowd &crowd, int count) {
    double sum = 0;
    for (int i = 0; i < count; ++i) {
        sum += std::hypot(crowd.getAgent(i)->npos[0], crowd.getAgent(i)->npos[2]);
    }
    return sum / count;
}

}  // namespace

int main(int argc, char **argv) {
    require(argc == 2, "read COUNT");
    const int count = std::atoi(argv[1]);
    const int columns = static_cast<int>(std::ceil(std::sqrt(count)));
    const float spacing = 1 / std::sqrt(kDensity);
    const float half = (columns - 1) * spacing / 2;

    dtNavMesh mesh;
    build_floor(mesh, half + 5);
    dtCrowd crowd;
    require(crowd.init(count, 0.4f, &mesh), "make the crowd");

    dtCrowdAgentParams agent{};
    agent.radius = 0.4f;
    agent.height = 1.8f;
    agent.maxAcceleration = 20;
    agent.maxSpeed = 4;
    agent.collisionQueryRange = 1;
    agent.separationWeight = 1;
    agent.updateFlags = DT_CROWD_SEPARATION;

    const float middle[3] = {0, 0, 0};
    float goal[3];
    dtPolyRef floor = 0;
    crowd.getNavMeshQuery()->findNearestPoly(middle, crowd.getQueryExtents(), crowd.getFilter(0), &floor, goal);
    require(floor != 0, "find the goal");
    for (int i = 0; i < count; ++i) {
        const float position[3] = {i % columns * spacing - half, 0, i / columns * spacing - half};
        require(crowd.addAgent(position, &agent) == i && crowd.requestMoveTarget(i, floor, goal), "add an agent");
    }

    const double before = mean_distance(crowd, count);
    std::vector<double> times;
    for (int tick = 0; tick < kTicks; ++tick) {
        const auto start = std::chrono::steady_clock::now();
        crowd.update(1.0f / 60, nullptr);
        times.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    std::printf("{\"ns_per_agent\": %.1f, \"metres_gained\": %.3f}\n", times[kTicks / 2] / count,
                before - mean_distance(crowd, count));
}
