// argot_mover_tags: a tag is never in use twice, every request ends in time, and every tag is freed.
module argot_mover_tags_proof
  import argot_dma_pkg::*;
#(
    parameter int Tags = 4,
    parameter int TimeoutCycles = 4,
    localparam int TagWidth = $clog2(Tags)
) (
    input logic                     rst_ni,
    input logic [       TagWidth:0] limit_i,
    input logic                     claim_i,
    input logic [     TagWidth-1:0] sent_tag_i,
    input logic                     sent_i,
    input logic [     TagWidth-1:0] arrived_tag_i,
    input logic [DmaErrorWidth-1:0] arrived_error_i,
    input logic                     arrived_final_i,
    input logic                     arrived_malformed_i,
    input logic                     arrived_i,
    input logic [     TagWidth-1:0] vacate_tag_i,
    input logic                     vacate_i
);
  localparam int LatestExpiry = 5 * TimeoutCycles / 4 + Tags;
  localparam int LatestReuse = 9 * TimeoutCycles / 4 + Tags;

  wire clk_i = 1'b1;
  logic live_i, free_valid_o, arriving_awaited_o, oldest_settled_o;
  logic [TagWidth-1:0] free_tag_o;
  logic [DmaErrorWidth-1:0] oldest_error_o;

  // The properties follow one tag, which may be any.
  logic [TagWidth-1:0] tag_q;
  always_ff @(posedge clk_i) tag_q <= tag_q;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_mover_tags #(.Tags(Tags), .TimeoutCycles(TimeoutCycles)) u_dut (
      .arriving_tag_i(tag_q),
      .oldest_tag_i  (tag_q),
      .*
  );

  logic [Tags-1:0] held_q, unsent_q;
  logic open_q;  // the request has been sent, and no completion to be believed has ended it
  logic doubted_q, failed_q, claimed, arrives, held;
  logic [$clog2(LatestReuse+1)-1:0] age_q;
  logic [TagWidth:0] limit_q;

  assign claimed = claim_i && free_tag_o == tag_q;
  assign arrives = arrived_i && arrived_tag_i == tag_q && arriving_awaited_o;
  assign held = live_i && held_q[tag_q];

  always_ff @(posedge clk_i) begin
    limit_q <= limit_i;
    if (vacate_i) held_q[vacate_tag_i] <= 1'b0;
    if (sent_i) unsent_q[sent_tag_i] <= 1'b0;
    if (claim_i) {held_q[free_tag_o], unsent_q[free_tag_o]} <= 2'b11;
    if (age_q != LatestReuse) age_q <= age_q + 1'b1;
    if (claimed) {open_q, doubted_q, failed_q} <= '0;
    if (sent_i && sent_tag_i == tag_q) {open_q, age_q} <= {1'b1, $bits(age_q)'(0)};
    if (arrives) begin
      if (arrived_error_i != DmaErrorNone) failed_q <= 1'b1;
      if (arrived_malformed_i) doubted_q <= 1'b1;
      else if (arrived_final_i && !doubted_q) open_q <= 1'b0;
    end
    if (!rst_ni) {held_q, unsent_q, open_q} <= '0;
  end

  argot_rule #(.Assumed(1)) claims_a_free_tag (claim_i, free_valid_o);
  argot_rule #(.Assumed(1)) sends_what_was_claimed (sent_i, unsent_q[sent_tag_i]);
  argot_rule #(.Assumed(1)) vacates_what_was_claimed (vacate_i, held_q[vacate_tag_i]);
  argot_rule #(.Assumed(1)) limit_in_range (1'b1, limit_i >= 1 && limit_i <= Tags);

  argot_rule used_once (
      live_i && claimed,
      !held_q[tag_q] && !unsent_q[tag_q] && (!open_q || age_q >= 2 * TimeoutCycles)
  );
  argot_rule below_the_limit (live_i && free_valid_o, free_tag_o < limit_i);
  argot_rule awaited_only_when_open (live_i && arriving_awaited_o, open_q);
  argot_rule awaited_while_open (live_i && open_q && age_q < 2 * TimeoutCycles, arriving_awaited_o);
  argot_rule good_only_when_whole (
      held && oldest_settled_o && oldest_error_o == DmaErrorNone,
      !unsent_q[tag_q] && !open_q && !failed_q
  );
  argot_rule no_early_timeout (
      held && oldest_error_o != DmaErrorNone && !failed_q,
      oldest_error_o == DmaErrorCompletionTimeout && age_q >= TimeoutCycles
  );
  argot_rule ends_in_time (
      held && !unsent_q[tag_q] && (!open_q || failed_q || age_q >= LatestExpiry), oldest_settled_o
  );

  // Once both sides have finished with the tag, the mover never waits long for a tag.
  logic finished;
  assign finished = held_q == '0 && !unsent_q[tag_q] && (!open_q || age_q == LatestReuse);
  argot_wait_rule #(.Most(Tags), .Tight(0)) freed (
      clk_i, live_i && finished && tag_q < limit_i && limit_i == limit_q && !free_valid_o, 1'b1
  );

  always_comb begin
    reused_after_a_timeout : cover (live_i && claimed && open_q);
    all_in_flight : cover (live_i && held_q == '1 && unsent_q == '0);
  end

  // For the lemmas: the cycles since the start of the tick in which the request was sent, and those
  // until its tag is next examined.
  localparam int Tick = TimeoutCycles / 4;
  logic [$clog2(16*Tick):0] elapsed;
  logic [3:0] ticks;
  logic [TagWidth-1:0] unexamined;
  logic awaited, expired, failed;

  assign ticks = u_dut.now_q - u_dut.sent_at_q[tag_q];
  assign elapsed = ticks * Tick + (Tick - 1 - u_dut.cycle_q);
  assign unexamined = tag_q - u_dut.examined_q;
  assign awaited = live_i && u_dut.awaited_q[tag_q];
  assign {expired, failed} = {u_dut.expired_q[tag_q], u_dut.failed_q[tag_q]};

  argot_rule lemma_same (
      live_i, held_q == u_dut.held_q && unsent_q == u_dut.unsent_q && u_dut.cycle_q < Tick
  );
  argot_rule lemma_unsent (
      live_i && unsent_q[tag_q], !awaited && !open_q && !expired && !failed && !doubted_q
  );
  argot_rule lemma_in_use (
      held || awaited || live_i && unsent_q[tag_q],
      failed_q == failed && doubted_q == u_dut.doubted_q[tag_q]
          && (!failed || u_dut.errors_q[tag_q] != DmaErrorNone)
          && (!expired || age_q >= TimeoutCycles && age_q <= LatestReuse)
          && (expired || awaited || !open_q)
  );
  argot_rule lemma_open (live_i && open_q, age_q <= LatestReuse);
  argot_rule lemma_age (awaited, elapsed > age_q && elapsed <= age_q + Tick);
  argot_rule lemma_examined (
      awaited, elapsed + unexamined < (expired ? LatestReuse : LatestExpiry)
  );

  // The steps in which the tag on offer comes round to ours.
  logic [TagWidth+1:0] steps;
  assign steps = free_tag_o <= tag_q ? tag_q - free_tag_o
      : free_tag_o >= limit_q ? 1 + tag_q : limit_q - free_tag_o + (limit_q != Tags) + tag_q;

  argot_rule lemma_freed (
      freed.waited_q != '0,
      live_i && ({free_tag_o, unsent_q, u_dut.awaited_q} == '0 || freed.waited_q + steps < Tags)
  );
endmodule
