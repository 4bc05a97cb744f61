// AXI4's rules for the three write channels of a port with one ID and INCR bursts of the full width.
// The rules of the design's own side are asserted, and those of the other side are assumed. For
// AXI4-Lite, tie awlen_i low and wlast_i high, and set Bursts to 0.
//
// Data may come before its address, as AXI allows. The other side is assumed to keep the number of
// unanswered bursts within Outstanding.
module argot_axi_write_rules #(
    parameter bit Master = 1'b1,  // whether the design is the master
    parameter int AddressWidth = 40,
    parameter int DataWidth = 256,
    parameter int BeatBytes = DataWidth / 8,  // set this if the proof narrows the data
    parameter bit Bursts = 1'b1,
    parameter int Outstanding = 2,  // a power of two, and at least 2
    localparam int CountWidth = $clog2(Outstanding) + 1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic live_i,  // the rules are in force

    input logic [AddressWidth-1:0] awaddr_i,
    input logic [             7:0] awlen_i,
    input logic                    awvalid_i,
    input logic                    awready_i,
    input logic [   DataWidth-1:0] wdata_i,
    input logic [ DataWidth/8-1:0] wstrb_i,
    input logic                    wlast_i,
    input logic                    wvalid_i,
    input logic                    wready_i,
    input logic [             1:0] bresp_i,
    input logic                    bvalid_i,
    input logic                    bready_i,

    output logic [CountWidth-1:0] addressed_o,  // unanswered bursts whose address was accepted
    output logic [CountWidth-1:0] written_o,  // unanswered bursts whose last beat was accepted
    output logic [           7:0] beat_o  // accepted beats of the burst under way
);
  logic [Outstanding-1:0][7:0] lengths_q;  // of the unanswered bursts, oldest first
  logic aw, w, b;

  assign aw = awvalid_i && awready_i;
  assign w = wvalid_i && wready_i;
  assign b = bvalid_i && bready_i;

  always_ff @(posedge clk_i) begin
    for (int place = 0; place < Outstanding; place++) begin
      if (b && place + 1 < Outstanding) lengths_q[place] <= lengths_q[(place+1)%Outstanding];
      if (w && wlast_i && written_o == place + b) lengths_q[place] <= beat_o;
      if (aw && addressed_o == place + b) lengths_q[place] <= awlen_i;
    end
    addressed_o <= rst_ni ? addressed_o + aw - b : '0;
    written_o <= rst_ni ? written_o + (w && wlast_i) - b : '0;
    if (w) beat_o <= wlast_i ? '0 : beat_o + 1'b1;
    if (!rst_ni) beat_o <= '0;
  end

  argot_avalon_st_rules #(!Master, AddressWidth + 8) aw_channel (
      clk_i, rst_ni, live_i, {awaddr_i, awlen_i}, awvalid_i, awready_i
  );
  argot_avalon_st_rules #(!Master, DataWidth + DataWidth / 8 + 1) w_channel (
      clk_i, rst_ni, live_i, {wdata_i, wstrb_i, wlast_i}, wvalid_i, wready_i
  );
  argot_avalon_st_rules #(Master, 2) b_channel (clk_i, rst_ni, live_i, bresp_i, bvalid_i, bready_i);

  argot_rule #(Master) answers_whole_bursts (live_i && bvalid_i, addressed_o != '0 && written_o != '0);
  argot_rule #(1) few_addresses (addressed_o == Outstanding, Master ? !awready_i : !awvalid_i);
  argot_rule #(1) few_bursts (written_o == Outstanding, Master ? !wready_i : !wvalid_i);

  if (Bursts) begin : g_bursts
    logic [7:0] address_length, data_length;
    logic data_fits, address_fits;

    assign address_length = addressed_o > written_o ? lengths_q[written_o[CountWidth-2:0]] : awlen_i;
    assign data_length = lengths_q[addressed_o[CountWidth-2:0]];
    assign data_fits = wlast_i == (beat_o == address_length);
    assign address_fits = written_o > addressed_o ? awlen_i == data_length :
        written_o < addressed_o || awlen_i >= beat_o;

    argot_rule #(!Master) within_a_page (
        live_i && awvalid_i, awaddr_i[11:0] / BeatBytes + awlen_i < 4096 / BeatBytes
    );
    argot_rule #(!Master) last_beat_is_marked (
        live_i && wvalid_i && addressed_o + awvalid_i + 0 > written_o, data_fits
    );
    argot_rule #(!Master) length_matches_data (live_i && awvalid_i, address_fits);
    argot_rule #(!Master) data_ends (live_i && wvalid_i, wlast_i || beat_o + 1 < 4096 / BeatBytes);
  end
endmodule
