#include "autotune/formats/replay.h"

int replay_hint(Search *search, KnobList knobs, int source, const Recording *other,
                RecordedRows rows)
{
    int columns[POINT_MAX_KNOBS], matched = 0;
    for (int k = 0; k < knobs.count; k++)
        columns[k] = knob_find(other->knobs, knobs.items[k].name);
    for (int r = 0; r < rows.count; r++) {
        Point point = {0};
        int index = 0;
        for (int k = 0; k < knobs.count && index >= 0; k++) {
            int column = columns[k];
            if (column < 0)
                index = knobs.items[k].count == 1 ? 0 : -1;
            else
                index = knob_find_value(
                    &knobs.items[k],
                    other->knobs.items[column].values[rows.items[r].choice[column]]);
            point.choice[k] = (uint16_t)index;
        }
        if (index >= 0)
            search_hint(search, source, &point, rows.items[r].cost);
        matched += index >= 0;
    }
    return matched;
}

RecordedRows replay_run(Arena *arena, Search *search, KnobList knobs, const Recording *recording,
                        int evaluations)
{
    RecordedRows tried = {0};
    for (int count = 1; count > 0 && tried.count < evaluations;) {
        Point points[SEARCH_MAX_BATCH];
        count = search_propose(search, points, search_batch_size(search));
        for (int i = 0; i < count && tried.count < evaluations; i++) {
            KnobValue values[POINT_MAX_KNOBS];
            point_values(knobs, &points[i], values);
            const RecordedRow *row = recording_find(recording, values);
            search_report(search, &points[i], row->cost);
            LIST_PUSH(arena, tried, *row);
        }
    }
    return tried;
}
