// AXI4's rules for the two read channels of a port with one ID and INCR bursts of the full width.
// The rules of the design's own side are asserted, and those of the other side are assumed. For
// AXI4-Lite, tie arlen_i low and rlast_i high, and set Bursts to 0.
//
// The other side is assumed to keep the number of unanswered bursts within Outstanding.
module argot_axi_read_rules #(
    parameter bit Master = 1'b1,  // whether the design is the master
    parameter int AddressWidth = 40,
    parameter int DataWidth = 256,
    parameter int BeatBytes = DataWidth / 8,  // set this if the proof narrows the data
    parameter bit Bursts = 1'b1,
    parameter int Outstanding = 2,
    localparam int CountWidth = $clog2(Outstanding) + 1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic live_i,  // the rules are in force

    input logic [AddressWidth-1:0] araddr_i,
    input logic [             7:0] arlen_i,
    input logic                    arvalid_i,
    input logic                    arready_i,
    input logic [   DataWidth-1:0] rdata_i,
    input logic [             1:0] rresp_i,
    input logic                    rlast_i,
    input logic                    rvalid_i,
    input logic                    rready_i,

    output logic [CountWidth-1:0] owed_o,  // bursts whose last beat has not been accepted
    output logic [           7:0] beat_o  // accepted beats of the oldest of them
);
  logic [Outstanding-1:0][7:0] lengths_q;  // of those bursts, oldest first
  logic ar, r, ends;

  assign ar = arvalid_i && arready_i;
  assign r = rvalid_i && rready_i;
  assign ends = r && rlast_i;

  always_ff @(posedge clk_i) begin
    for (int place = 0; place < Outstanding; place++) begin
      if (ends && place + 1 < Outstanding) lengths_q[place] <= lengths_q[(place+1)%Outstanding];
      if (ar && owed_o == place + ends) lengths_q[place] <= arlen_i;
    end
    owed_o <= rst_ni ? owed_o + ar - ends : '0;
    if (r) beat_o <= rlast_i ? '0 : beat_o + 1'b1;
    if (!rst_ni) beat_o <= '0;
  end

  argot_avalon_st_rules #(!Master, AddressWidth + 8) ar_channel (
      clk_i, rst_ni, live_i, {araddr_i, arlen_i}, arvalid_i, arready_i
  );
  argot_avalon_st_rules #(Master, DataWidth + 3) r_channel (
      clk_i, rst_ni, live_i, {rdata_i, rresp_i, rlast_i}, rvalid_i, rready_i
  );

  argot_rule #(Master) only_what_was_asked (live_i && rvalid_i, owed_o != '0);
  argot_rule #(1) few_bursts (owed_o == Outstanding, Master ? !arready_i : !arvalid_i);

  if (Bursts) begin : g_bursts
    argot_rule #(!Master) within_a_page (
        live_i && arvalid_i, araddr_i[11:0] / BeatBytes + arlen_i < 4096 / BeatBytes
    );
    argot_rule #(Master) last_beat_is_marked (live_i && rvalid_i, rlast_i == (beat_o == lengths_q[0]));
  end
endmodule
