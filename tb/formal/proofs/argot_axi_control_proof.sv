// argot_axi_control keeps AXI4-Lite's rules and answers every access, whatever the kernel's clock,
// its reset and its registers do, and from any state of the crossing.
module argot_axi_control_proof
  import argot_axi_pkg::*;
  import argot_shell_pkg::*;
#(
    parameter int Timeout = 20
) (
    input logic              clk_pcie_i,
    input logic              rst_pcie_ni,
    input axi_lite_request_t lite_i,
    input logic              clk_kernel_i,
    input logic              rst_kernel_ni,
    input control_response_t control_i
);
  logic clk_i, rst_ni, live_i;
  logic [1:0] unanswered_writes, unanswered_reads;
  axi_lite_response_t lite_o;

  assign {clk_i, rst_ni} = {clk_pcie_i, rst_pcie_ni};

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_axi_control #(.Timeout(Timeout)) u_dut (.control_o(), .*);

  argot_axi_write_rules #(
      .Master(0), .AddressWidth(ControlAddressWidth), .DataWidth(32), .Bursts(0)
  ) writes (
      clk_i, rst_ni, live_i,
      lite_i.awaddr, '0, lite_i.awvalid, lite_o.awready,
      lite_i.wdata, lite_i.wstrb, 1'b1, lite_i.wvalid, lite_o.wready,
      lite_o.bresp, lite_o.bvalid, lite_i.bready,
      unanswered_writes, ,
  );
  argot_axi_read_rules #(
      .Master(0), .AddressWidth(ControlAddressWidth), .DataWidth(32), .Bursts(0)
  ) reads (
      clk_i, rst_ni, live_i,
      lite_i.araddr, '0, lite_i.arvalid, lite_o.arready,
      lite_o.rdata, lite_o.rresp, 1'b1, lite_o.rvalid, lite_i.rready,
      unanswered_reads,
  );

  logic busy;
  assign busy = unanswered_writes != '0 || unanswered_reads != '0;

  argot_rule accepts (
      live_i && !busy && (lite_i.arvalid || (lite_i.awvalid && lite_i.wvalid)),
      lite_o.arready || (lite_o.awready && lite_o.wready)
  );
  argot_wait_rule #(.Most(Timeout + 1)) answered (
      .clk_i,
      .waiting_i(live_i && busy && !lite_o.bvalid && !lite_o.rvalid),
      .counts_i (1'b1)
  );

  always_comb succeeds : cover (live_i && lite_o.rvalid && lite_o.rresp == AxiRespOkay);

  logic idle;
  assign idle = u_dut.state_q == '0;

  argot_rule lemma_access (
      live_i,
      unanswered_writes == (!idle && u_dut.write_q) && unanswered_reads == (!idle && !u_dut.write_q)
          && writes.written_o == unanswered_writes
  );
  argot_rule lemma_timer (
      answered.waiting_i, answered.waited_q == u_dut.waited_q && u_dut.waited_q <= Timeout
  );
endmodule
