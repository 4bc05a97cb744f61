// Takes a job through its steps: check the settings, fetch the input, stream it through the datapath,
// and send the output. A job ends at its first error.
//
// The 2D FFT has two passes. The first transforms the rows, and writes them transposed to the second
// half of the buffer. The second does the same to that half, and writes the result over the input.
// The two halves of a channelizer on two FPGAs each leave out one transfer.
//
// Links:  the job fails if one of its links is down at any time before the last cycle of its last
//         pass, or of the exchange that follows it. The kernel then stays busy until it is reset,
//         since a part of a pass is still under way.
// Reset:  synchronous. It abandons the job.
module argot_fft_job
  import argot_fft_pkg::*;
  import argot_memory_pkg::*;
  import argot_shell_pkg::*;
#(
    parameter int MaxLogSize = LargestLogSize,
    parameter int Taps = DefaultTaps,
    parameter logic [63:0] WindowBytes = argot_dma_pkg::BoardBytes
) (
    input logic clk_i,
    input logic rst_ni,

    /* verilator lint_off UNUSEDSIGNAL */
    input  command_t        command_i,  // the reserved bits are not used
    /* verilator lint_on UNUSEDSIGNAL */
    input  settings_t       settings_i,
    output status_t         status_o,
    output logic     [31:0] cycles_o,

    output transfer_request_t  transfer_o,
    input  transfer_response_t transfer_i,

    // To and from argot_fft_datapath.
    output logic                    running_o,    // it is in reset while this is low
    output logic                    feeding_o,    // the reader's stream is meant for it
    output logic [LogSizeWidth-1:0] log_size_o,
    input  logic                    emitted_i,
    input  logic                    exchanging_i,
    input  logic                    link_down_i,

    // To and from argot_memory_port.
    output run_t read_run_data_o,
    output logic read_run_valid_o,
    input  logic read_run_ready_i,
    input  logic read_valid_i,
    output run_t write_run_data_o,
    output logic write_run_valid_o,
    input  logic write_run_ready_i,
    input  logic written_i
);
  localparam int LogBeatDwords = $clog2(BeatWidth / 32);
  localparam int CountWidth = argot_dma_pkg::TransferDwordsWidth - LogBeatDwords;
  localparam int Pause = 6;  // cycles in which all that follows from a job's or a pass's sizes settles
  typedef logic [CountWidth-1:0] count_t;
  typedef logic [BeatAddressWidth-1:0] address_t;

  typedef enum logic [3:0] {
    Idle,
    Check,
    Fetch,
    Prepare,   // pause before a pass
    Pass,
    Exchange,  // the last words for other FPGAs leave
    ReadBack,  // the output's last beat is read, which shows that the DMA can see all of it
    Send,
    Failed
  } state_e;

  job_t job;
  address_t input_at, output_at;
  count_t input_beats, output_beats;
  logic legal, fits;

  assign job = settings_i.job;

  argot_fft_plan #(
      .MaxLogSize(MaxLogSize),
      .Taps(Taps),
      .WindowBytes(WindowBytes),
      .CountWidth(CountWidth)
  ) u_plan (
      .clk_i,
      .job_i(job),
      .spectra_i(settings_i.spectra),
      .board_i(settings_i.board),
      .legal_o(legal),
      .fits_o(fits),
      .input_at_o(input_at),
      .output_at_o(output_at),
      .input_beats_o(input_beats),
      .output_beats_o(output_beats)
  );

  // The steps.
  state_e state_q, state_d;
  logic [$bits(status_o.error)-1:0] error_q, error_d;
  logic [$bits(status_o.dma_error)-1:0] dma_error_q;
  logic [Pause:1] entered_q;  // Check or Prepare began so many cycles ago
  logic plane_q, fetches_q, stores_q, second_q, broken_q, done_q, request_q;
  logic start, launch, passed, transferred, changes;

  assign start = state_q == Idle && command_i.start;
  assign launch = state_q == Prepare && entered_q[Pause];
  assign transferred = transfer_i.error == argot_dma_pkg::DmaErrorNone;
  assign changes = state_d != state_q;

  always_comb begin
    state_d = state_q;
    error_d = start ? FftErrorNone : error_q;
    case (state_q)
      Idle: if (start) state_d = Check;
      Check:
      if (entered_q[Pause]) begin
        if (!legal || !fits) state_d = Idle;
        else if (fetches_q) state_d = Fetch;
        else state_d = Prepare;
        error_d = !legal ? FftErrorSettings : !fits ? FftErrorBoardRange : FftErrorNone;
      end
      Fetch, Send:
      if (transfer_i.done) begin
        if (transferred && state_q == Fetch) state_d = Prepare;
        else state_d = Idle;
        if (!transferred) error_d = FftErrorDma;
      end
      Prepare: if (launch) state_d = Pass;
      Pass, Exchange:
      if (broken_q) begin
        state_d = Failed;
        error_d = FftErrorLink;
      end else if (state_q == Exchange) begin
        if (!exchanging_i) state_d = ReadBack;
      end else if (passed) begin
        if (plane_q && !second_q) state_d = Prepare;
        else if (stores_q) state_d = Exchange;
        else state_d = Idle;
      end
      ReadBack: if (read_valid_i) state_d = Send;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    plane_q <= job.mode == FftModePlane;
    fetches_q <= job.mode != FftModeSpectra;
    stores_q <= job.mode != FftModeFilter;
    second_q <= state_q != Idle && (second_q || state_q == Pass && state_d == Prepare);
    broken_q <= state_q != Idle && (broken_q || link_down_i);

    if (!rst_ni) begin
      state_q <= Idle;
      error_q <= FftErrorNone;
      {entered_q, done_q, request_q, read_run_valid_o, running_o, feeding_o} <= '0;
    end else begin
      state_q <= state_d;
      error_q <= error_d;
      entered_q <= {entered_q[Pause-1:1], changes && (state_d == Check || state_d == Prepare)};
      done_q <= changes && (state_d == Idle || state_d == Failed) ||
          done_q && !start && !command_i.acknowledge;
      request_q <= changes && (state_d == Fetch || state_d == Send) ||
          request_q && !transfer_i.ready;
      read_run_valid_o <= launch && fetches_q || changes && state_d == ReadBack ||
          read_run_valid_o && !read_run_ready_i;
      running_o <= state_q == Prepare || state_q == Pass || state_q == Exchange;
      feeding_o <= state_q == Pass;
    end

    if (!rst_ni || start) begin
      dma_error_q <= argot_dma_pkg::DmaErrorNone;
      cycles_o <= '0;
    end else begin
      if (transfer_i.done) dma_error_q <= transfer_i.error;
      if (running_o || state_q == ReadBack) cycles_o <= cycles_o + 1'b1;
    end
  end

  assign status_o.busy = state_q != Idle;
  assign status_o.done = done_q;
  assign status_o.settling = transfer_i.settling;
  assign status_o.reserved_low = '0;
  assign status_o.error = error_q;
  assign status_o.dma_error = dma_error_q;
  assign status_o.reserved_high = '0;

  // Where a pass reads and writes. A row of its output is as long as a column of its input.
  address_t read_at_q, write_at_q, last_written_q;
  count_t row_q, strip_q;
  logic [LogSizeWidth-1:0] log_height_q;
  logic [CountWidth:0] unemitted_q;  // in words, of which a beat has two
  logic emitting_q, writing;

  always_ff @(posedge clk_i) begin
    log_size_o <= second_q ? job.log_rows : job.log_columns;
    log_height_q <= second_q ? job.log_columns : job.log_rows;
    read_at_q <= second_q ? output_at : input_at;
    write_at_q <= second_q ? input_at : output_at;
    last_written_q <= write_at_q + address_t'(output_beats) - 1'b1;
    row_q <= plane_q ? count_t'(1) << log_height_q >> LogBeatPoints : output_beats;
    strip_q <= plane_q ? count_t'(1) << job.log_fpgas : output_beats;

    if (state_q == Prepare) unemitted_q <= {output_beats, 1'b0};
    else if (emitted_i) unemitted_q <= unemitted_q - 1'b1;
    emitting_q <= unemitted_q != '0;
  end

  // An FPGA may have all of its own output while its FFT still holds points for the others.
  assign passed = !emitting_q && !writing;

  assign read_run_data_o.first = state_q == ReadBack ? last_written_q : read_at_q;
  assign read_run_data_o.beats = state_q == ReadBack ? address_t'(1) : address_t'(input_beats);

  assign transfer_o.valid = request_q;
  assign transfer_o.to_board = state_q == Fetch;
  assign transfer_o.pcie_address = state_q == Fetch ? settings_i.source : settings_i.destination;
  assign transfer_o.board_offset = {state_q == Fetch ? input_at : write_at_q, BeatOffsetWidth'(0)};
  assign transfer_o.dwords = {state_q == Fetch ? input_beats : output_beats, LogBeatDwords'(0)};

  argot_fft_scatter #(.CountWidth(CountWidth)) u_scatter (
      .clk_i,
      .rst_ni,
      .first_i(write_at_q),
      .total_i(output_beats),
      .row_i(row_q),
      .strip_i(strip_q),
      .start_i(launch && stores_q),
      .busy_o(writing),
      .run_data_o(write_run_data_o),
      .run_valid_o(write_run_valid_o),
      .run_ready_i(write_run_ready_i),
      .written_i
  );
endmodule
