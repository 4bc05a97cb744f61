// A pair of argot_reset_handshake, on free clocks. Every register, those of the synchronisers too,
// starts with any value. After the reset of power-up, resets and busy_i come at any time, or never.
module argot_reset_handshake_proof #(
    parameter bit PowerUpValues = 1'b0,  // start from these instead, with no first reset
    parameter int PowerUpRounds = 16,
    parameter int Rounds = 24  // rounds to come up; in a round, each clock has an edge
) (
    input logic [1:0] clk_i,
    input logic [1:0] rst_ni,
    input logic [1:0] busy_i
);
  wire step = 1'b1;
  logic [1:0][1:0] link;
  logic [1:0] up, clear, reset, ticked, ticked_q = '0;
  logic settled_q = 1'b0;  // both were up, and no reset has come since
  logic live;

  if (PowerUpValues) begin : g_power_up_values
    assign live = 1'b1;
  end else begin : g_any_state
    argot_power_up #(PowerUpRounds) u_power_up (.clk_i, .rst_ni, .live_o(live));
  end

  assign reset  = clk_i & ~rst_ni;
  assign ticked = ticked_q | clk_i;

  always_ff @(posedge step) begin
    ticked_q  <= &ticked ? '0 : ticked;
    settled_q <= live && reset == '0 && (settled_q || &up);
  end

  for (genvar own = 0; own < 2; own++) begin : g_end
    localparam int Other = 1 - own;
    logic reset_q = 1'b0;
    logic undrained_q = 1'b0;  // since this end's reset, the other has not been down and idle

    argot_reset_handshake u_dut (
        .clk_i  (clk_i[own]),
        .rst_ni (rst_ni[own]),
        .busy_i (busy_i[own]),
        .up_o   (up[own]),
        .clear_o(clear[own]),
        .link_o (link[own]),
        .link_i (link[Other])
    );

    always_ff @(posedge clk_i[own]) reset_q <= !rst_ni[own];

    always_ff @(posedge step) begin
      if (live && reset[own]) undrained_q <= 1'b1;
      else if (clk_i[Other] && !up[Other] && !busy_i[Other]) undrained_q <= 1'b0;
    end

    argot_rule down_after_reset (reset_q, !up[own]);
    argot_rule waits_for_the_other (undrained_q, !up[own]);
  end

  argot_handshake_rules promises (live, clk_i, up, clear, , , ,);
  argot_rule stays_up (settled_q, &up);

  argot_wait_rule #(.Most(Rounds), .Tight(1'b0)) comes_up (
      .clk_i    (step),
      .waiting_i(live && !(&up) && reset == '0 && busy_i == '0),
      .counts_i (&ticked)
  );
endmodule
