// What a pair of argot_reset_handshake promises to the crossing between them. The handshake's proof
// asserts it, and the proof of a deep dual-clock FIFO assumes it.
module argot_handshake_rules #(
    parameter bit Assumed = 1'b0
) (
    input logic       live_i,  // the rules are in force
    input logic [1:0] clk_i,
    input logic [1:0] up_i,
    input logic [1:0] clear_i,

    output logic            intact_o,     // an end has come up, and none has cleared since
    output logic [1:0]      uncleared_o,  // the end has not been cleared since it was last up
    output logic [1:0]      unflushed_o,  // nor has it been down while either end was told to clear
    output logic [1:0][1:0] seen_o        // the other end's edges since this one cleared, up to 3
);
  wire step = 1'b1;
  logic [1:0] up, clear, up_q = '0, ticked_q = '1;
  logic [1:0] uncleared_q = '1, unflushed_q = '1;
  logic [1:0][1:0] seen_q = '0;
  logic flush, torn_q = 1'b1;

  assign {up, clear} = live_i ? {up_i, clear_i} : '0;
  assign flush = up == '0 && clear != '0;
  assign intact_o = up != '0 || !torn_q;
  assign {uncleared_o, unflushed_o, seen_o} = {uncleared_q, unflushed_q, seen_q};

  always_ff @(posedge step) begin
    up_q <= up;
    torn_q <= flush || (clear & clk_i) != '0 || !intact_o;
    ticked_q <= live_i ? clk_i : '1;
    uncleared_q <= (uncleared_q | up) & ~(clear & clk_i);
    unflushed_q <= flush ? '0 : unflushed_q | up;
  end

  for (genvar own = 0; own < 2; own++) begin : g_end
    localparam int Other = 1 - own;

    always_ff @(posedge step) begin
      if (uncleared_q[own] || up[own]) seen_q[own] <= '0;
      else if (clk_i[Other] && seen_q[own] != 3) seen_q[own] <= seen_q[own] + 1'b1;
    end

    argot_rule #(Assumed) changes_at_edges (up[own] != up_q[own], ticked_q[own]);
    argot_rule #(Assumed) clears_unseen (clear[own], !up[Other]);
    argot_rule #(Assumed) comes_up_cleared (up[own] && !up_q[own], !uncleared_q[own]);
    argot_rule #(Assumed) comes_up_flushed (up[own] && !up_q[own], !unflushed_q[own]);
  end

  // Three edges take a cleared pointer through a synchroniser, even if the first catches it changing.
  argot_rule #(Assumed) both_have_seen_it (
      up != '0 && torn_q, {uncleared_q, unflushed_q} == '0 && seen_q == '1
  );
endmodule
